#ifndef MEASURE_JOB_H
#define MEASURE_JOB_H

#include "core/results/key.h"
#include "workloads/registry.h"

/* What to compute. The settings hold the workload's options, and "size", "dtype", "keep",
 * "calls" and "situation". */
typedef struct {
    const Workload *workload;
    Settings settings;
    size_t input_count;
    const BeTable *const *inputs;
    const struct BeModel *model;
    uint64_t seed;
    const Registry *registry; /* needed if the workload has no verify function */
} Job;

/* A role that --keep adds: the buffer stays on the GPU from call to call. */
enum { ROLE_KEPT = 1 << 30 };

/* Has the workload describe the problem, checks that, and adds what --keep and --calls mean. The
 * problem may hold a shape even if this fails. */
bool job_describe(const Job *job, BeProblem *problem, CaseKey *key, Error *error);
/* After a failure: fails with the true cause, if that lies in the user's input. */
bool job_check_input(const Job *job, const BeProblem *problem, Error *error);
/* Whether it is a small result that belongs to no item, such as a dot product. The host would need
 * that to go on, so even --keep all reads it back. */
bool host_needs(const BeProblem *problem, size_t buffer);
/* The name of an option among these that gives the size, or NULL. */
const char *option_setting_size(const Workload *workload, const Settings *settings);

#endif
