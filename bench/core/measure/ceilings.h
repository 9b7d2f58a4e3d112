/* What the machine can do at best, from loops that do one thing each. */
#ifndef MEASURE_CEILINGS_H
#define MEASURE_CEILINGS_H

#include "core/machine/machine.h"
#include "core/results/results.h"

typedef struct {
    size_t max_bytes; /* the largest that bandwidths are measured at; 0 for no ceilings */
    double each_s;    /* of samples, for one ceiling */
    bool with_tiles;  /* also AMX's rate for each narrow type, where the CPU has it */
} CeilingEffort;

/* Adds them to the results; `again`, only those that drift: the CPU's, a launch, and the link's
 * peak. */
bool ceilings_measure(const Machine *machine, CeilingEffort effort, bool again, Results *results,
                      Error *error);

#endif
