/* Repeats a call until its time is known well enough. */
#ifndef MEASURE_SAMPLER_H
#define MEASURE_SAMPLER_H

#include "analysis/statistics.h"
#include "results/results.h"

typedef struct {
    const char *(*call)(void *context);
    const char *(*prepare)(void *context); /* optional: runs before each call, off the clock */
    void *context;
} Subject;

typedef struct {
    double warm_s;          /* of calls that do not count */
    double least_s, most_s; /* of calls that do */
    size_t fewest_samples;  /* past most_s too; but of very long calls, two will do */
} Effort;

/* The stopping rule. */
bool sampler_has_enough(const Samples *samples, double elapsed_s, Effort effort);

/* A sample is the mean of enough back-to-back calls to dwarf the reading of the clock. Returns
 * NULL, or the subject's failure. */
const char *sampler_run(Subject subject, Effort effort, Samples *samples);
/* One sample of `repeats` calls. */
const char *sampler_time(Subject subject, size_t repeats, double *each_s);
Interval samples_median(Samples samples);

#endif
