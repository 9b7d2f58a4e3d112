/* Runs a program, and makes a recording of what was seen. */
#ifndef WATCH_RECORD_RECORD_H
#define WATCH_RECORD_RECORD_H

#include "commands/watch/recording.h"

typedef struct {
    char *const *command; /* ends with NULL; its arguments are erased once the program has them */
    bool needs_stdout;    /* `watch` will write there, and so keeps it open */
    /* Called every few seconds, and at the end. No signal ends `watch` before that last call. */
    void (*save)(void *context, const Recording *recording, bool is_final);
    void *context;
} RecordRequest;

/* `status` is the program's, as waitpid gives it; or -1 if it could not be started. */
bool record_program(const RecordRequest *request, Recording *recording, int *status, Error *error);

#endif
