/* Gives every run of a program the same standard input: ours, if that is a file or a pipe. */
#ifndef TRY_PROGRAM_MEASURE_STANDARD_INPUT_H
#define TRY_PROGRAM_MEASURE_STANDARD_INPUT_H

#include "support/files.h"

#include <sys/types.h>

typedef struct {
    Path next; /* what the next run is to read */
    Path copy;
    pid_t copier; /* 0 once the copy is complete */
} StandardInput;

bool standard_input_open(StandardInput *input, const char *work_folder, Error *error);
/* After a run. Later ones read what that one was given. */
void standard_input_rewind(StandardInput *input);

#endif
