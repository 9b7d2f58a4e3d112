/* What the machine can do at best, from loops that do one thing each. */
#ifndef MEASURE_CEILINGS_H
#define MEASURE_CEILINGS_H

#include "rig.h"
#include "sampler.h"

/* Adds them to the results. Bandwidths are measured at sizes up to `most_bytes`. */
bool ceilings_measure(const Rig *rig, size_t most_bytes, bool cpu_only, Results *results,
                      Error *error);

#endif
