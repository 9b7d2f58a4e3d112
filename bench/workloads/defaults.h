/* What stands in for the parts that a plug-in's workload leaves out. */
#ifndef WORKLOADS_DEFAULTS_H
#define WORKLOADS_DEFAULTS_H

#include "breakeven.h"

/* Fills in all but `verify`, whose absence means: compare with the workload's first CPU variant. */
void defaults_complete(BeWorkload *workload);
/* Whether its inputs are the default ones. */
bool defaults_generate_for(const BeWorkload *workload);
/* NULL, or why a problem, as described, cannot be measured. */
const char *defaults_check_problem(const BeWorkload *workload, const BeProblem *problem);

/* Error / allowed error of one output array against that variant's. */
double defaults_compare(const BeWorkload *workload, BeDtype dtype, const void *found,
                        const void *wanted, size_t count);

#endif
