#ifndef JOBS_NODE_TYPES_H
#define JOBS_NODE_TYPES_H

#include "jobs.h"

/* Adds a job for each type that the user named, or else for each that Slurm offers. */
bool node_types_add_jobs(Batch *batch, Error *error);

#endif
