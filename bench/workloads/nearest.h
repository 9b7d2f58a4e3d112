/* The workload that someone may have meant. */
#ifndef WORKLOADS_NEAREST_H
#define WORKLOADS_NEAREST_H

#include "workload.h"

/* By its name or a synonym, with a slip or two allowed. NULL if none is near. */
const Workload *nearest_workload(const Workload *workloads, size_t count, const char *name);

#endif
