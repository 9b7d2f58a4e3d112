/* Every variant against its reference, at the sizes where kernels break, and with no timing. */
#ifndef MEASURE_CHECK_H
#define MEASURE_CHECK_H

#include "runner.h"

typedef struct {
    size_t passed, failed;
    LongString left_out; /* the reason for the latest case that did not apply */
    struct {
        bool ran;
        char left_out[160];
    } variants[MAX_VARIANTS]; /* by their places in the registry */
    /* Told of each case that did not pass. */
    void (*report)(const Timing *timing, const char *isa);
} CheckCounts;

/* The job's settings narrow the check down: to one type, or to the options or the size given.
 * The CPU's variants run with several thread counts, and the GPU's, if it is open, in every mode.
 * `quick` calls each once, with one thread count or resident. False only if checking could not go
 * on. */
bool check_workload(const Machine *machine, const Job *job, bool quick, CheckCounts *tally,
                    Error *error);

#endif
