/* From the board and the samples to a recording's sites. */
#ifndef WATCH_GATHER_H
#define WATCH_GATHER_H

#include "launch.h"
#include "results/recording.h"

/* The recording comes with its wall time. Unless `is_final`, it starts no other program, and leaves
 * the samples out. */
bool gather_sites(const Launch *launch, bool is_final, Recording *recording, Error *error);

#endif
