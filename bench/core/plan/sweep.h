#ifndef PLAN_SWEEP_H
#define PLAN_SWEEP_H

#include "core/measure/instance.h"

/* A job, with its `axis` setting running from `first` to `last`. Without an axis, the job as it is.
 */
typedef struct {
    Job job;
    const char *axis;
    size_t first, last, growth;
    size_t id;       /* sweeps with the same one share their rows */
    size_t measured; /* a position that has its rows already, or 0 */
    bool until_gpu_wins;
    bool needs_gpu;    /* without one, it measures what another sweep does */
    bool is_brief;     /* another sweep has the lower rungs, and the other modes and situations */
    bool is_secondary; /* a cold or occasional sweep around a hot one's crossings */
    double first_point_s; /* its first point's expected time; 0 to ignore the budget */
} Sweep;

/* Along any axis that the job has a number for. */
bool sweep_along(const Job *job, const char *axis, Sweep *sweep, Error *error);
/* The job at one position. */
Job sweep_job(const Sweep *sweep, size_t position);
/* Whether a job that is larger along that axis does hardly more work for each byte that it copies.
 */
bool work_grows_like_bytes(const Job *job, const char *axis, size_t position);

#endif
