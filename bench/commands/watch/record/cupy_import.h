/* Importing CuPy has taken 0.2 s on one host and 0.8 s on another, and every port with it pays
 * that. So it is timed, where the watched Python has it. */
#ifndef WATCH_RECORD_CUPY_IMPORT_H
#define WATCH_RECORD_CUPY_IMPORT_H

#include "commands/watch/recording.h"

/* Sets `cupy_import_s`, if the command's first word is a Python and the program used NumPy. */
void cupy_import_time(const char *interpreter, Recording *recording);

#endif
