/* try, on a whole program: it is built or opened, measured, and reported. */
#ifndef TRY_WHOLE_PROGRAM_H
#define TRY_WHOLE_PROGRAM_H

#include "cli/shared_flags.h"

typedef struct {
    const char *build, *save; /* NULL if not given */
    double tolerance;         /* 0 if not given */
} ProgramOptions;

typedef struct {
    const Arguments *line; /* the sources or a saved folder, and then what follows -- */
    ProgramOptions options;
    const MachineChoices *machine;
    const OutputOptions *output;
    bool no_sandbox;
} ProgramRequest;

bool try_program(const ProgramRequest *request, Error *error);

#endif
