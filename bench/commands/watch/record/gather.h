/* From the shared counters and the samples to a recording's sites. */
#ifndef WATCH_RECORD_GATHER_H
#define WATCH_RECORD_GATHER_H

#include "commands/watch/recording.h"
#include "launch.h"

/* The recording comes with its wall time. Unless `is_final`, it starts no other program, and leaves
 * the samples out. */
bool gather_sites(const Launch *launch, bool is_final, Recording *recording, Error *error);

#endif
