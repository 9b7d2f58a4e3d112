/* What the machine can do at best, from loops that do one thing each. */
#ifndef MACHINE_CEILINGS_H
#define MACHINE_CEILINGS_H

#include "machine.h"
#include "results/results.h"

/* Adds them to the results. Bandwidths are measured at sizes up to `most_bytes`. */
bool ceilings_measure(const Machine *machine, size_t most_bytes, bool cpu_only, Results *results,
                      Error *error);

#endif
