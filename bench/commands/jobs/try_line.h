/* The command line of a job that tries a saved program: DIR, options, and -- with its arguments. */
#ifndef JOBS_TRY_LINE_H
#define JOBS_TRY_LINE_H

#include "cli/sweep_run.h"
#include "jobs.h"

/* Fills one of `arguments` for each word. That of the folder points into `saved`. */
bool try_line_read(const char *const *words, size_t count, SweepOptions *options, Arguments *line,
                   RunArgument *arguments, Path *saved, Error *error);

#endif
