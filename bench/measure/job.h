#ifndef MEASURE_JOB_H
#define MEASURE_JOB_H

#include "support/settings.h"
#include "workloads/registry.h"

/* What to compute. The settings hold the workload's options, and "size", "dtype", "keep" and
 * "calls". */
typedef struct {
    const BeWorkload *workload;
    Settings settings;
    size_t input_count;
    const BeTable *const *inputs;
    const struct BeModel *model;
    uint64_t seed;
    const Registry *registry; /* needed if the workload has no verify function */
} Job;

/* Has the workload describe the problem, checks that, and adds what --keep and --calls mean. The
 * problem may hold a shape even if this fails. */
bool job_describe(const Job *job, BeProblem *problem, Error *error);

#endif
