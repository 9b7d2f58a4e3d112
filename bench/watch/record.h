/* Runs a program, and stores what was seen. */
#ifndef WATCH_RECORD_H
#define WATCH_RECORD_H

#include "results/recording.h"

/* `status` is the program's, as waitpid gives it; or -1 if it could not be started. */
bool record_program(const char *const *command, const char *folder, Recording *recording,
                    int *status, Error *error);

#endif
