/* Repeats a call until its time is known well enough. */
#ifndef MEASURE_SAMPLER_H
#define MEASURE_SAMPLER_H

#include "core/results/statistics.h"

#include <stdbool.h>

typedef struct {
    const char *(*call)(void *context);
    const char *(*prepare)(void *context); /* optional: runs before each call, off the clock */
    const char *(*wait)(void *context);    /* optional: ends each sample, on the clock */
    void *context;
    bool skips_warm_up; /* `prepare` undoes any warming up */
    double known_s;     /* what a call like these has taken before; or 0 */
} TimedCall;

typedef struct {
    double warm_s;       /* of calls that do not count */
    double min_s, max_s; /* of calls that do */
    size_t min_samples;  /* even past max_s; but two will do if calls are very long */
} Sampling;

/* The stopping rule. */
bool sampler_has_enough(const Samples *samples, double elapsed_s, Sampling sampling);

/* A sample is the mean of enough back-to-back calls to dwarf the reading of the clock. Returns
 * NULL, or the call's failure. */
const char *sampler_run(TimedCall timed, Sampling sampling, Samples *samples);
/* One sample of `repeats` calls. */
const char *sampler_time(TimedCall timed, size_t repeats, double *each_s);
Interval samples_median(Samples samples);

#endif
