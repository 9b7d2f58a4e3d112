/* A whole program's answer, in one screen. */
#ifndef TRY_PROGRAM_REPORT_TERMINAL_H
#define TRY_PROGRAM_REPORT_TERMINAL_H

#include "sentences.h"

bool program_print(FILE *out, const ProgramAnswer *answer, Error *error);

#endif
