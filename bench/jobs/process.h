#ifndef JOBS_PROCESS_H
#define JOBS_PROCESS_H

#include "support/text.h"

typedef enum { PROCESS_DONE, PROCESS_FAILED, PROCESS_ABSENT } Outcome;

/* Runs a program from the PATH, with no shell, and sends its output to `out`. The command ends
 * with NULL. If it fails, the error holds what it said; otherwise that goes to stderr. */
Outcome process_run(const char *const *command, FILE *out, Error *error);

#endif
