/* Runs a program, and makes a recording of what was seen. */
#ifndef WATCH_RECORD_RECORD_H
#define WATCH_RECORD_RECORD_H

#include "commands/watch/store.h"

typedef struct {
    char *const *command; /* ends with NULL; its arguments are erased once the program has them */
    bool needs_stdout;    /* `watch` will write there, and so keeps it open */
    Store *store;         /* no signal ends `watch` before the recording is there */
} RecordRequest;

/* `status` is the program's, as waitpid gives it; or -1 if it could not be started. */
bool record_program(const RecordRequest *request, Recording *recording, int *status, Error *error);

#endif
