/* Other programs, started from the PATH and with no shell. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include "text.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    FILE *complaints;
    pid_t id;      /* negative if it could not be started */
    bool is_muted; /* what it says is discarded */
} Process;

typedef enum { PROCESS_DONE, PROCESS_FAILED, PROCESS_ABSENT } ProcessEnd;

/* The command ends with NULL. It runs in `folder`, and its output goes to `out`. */
Process process_start(const char *const *command, const char *folder, FILE *out);
/* If it failed, the error holds what it said; otherwise that goes to stderr. */
ProcessEnd process_wait(Process process, Error *error);
/* Both, in the present folder. */
ProcessEnd process_run(const char *const *command, FILE *out, Error *error);

#endif
