/* The parts of a bash script that both schedulers' jobs have, in their order. */
#ifndef JOBS_SCRIPT_H
#define JOBS_SCRIPT_H

#include "jobs.h"

/* What $side is to be: the flag of `run` that says whether the job has a GPU. */
static inline const char *script_side(const Batch *batch) {
    return batch->cpu_only ? "--cpu-only" : "--require-gpu";
}
void script_print_variable(FILE *out, const char *name, const char *value);
/* Sets $arguments. Files that travel with a job lie in its own folder. */
void script_print_arguments(FILE *out, const Batch *batch, bool files_travel);
/* Catches signals, loads the modules, and builds if that was asked for.
 * Needs $cores and $side, and for a build $source and $build; a build sets $program. */
void script_print_preparation(FILE *out, const Batch *batch);
/* Measures into $results with `launcher` before the command, and leaves $status, which is 85 if
 * the job should start again. */
void script_print_measuring(FILE *out, const Batch *batch, const char *launcher);

#endif
