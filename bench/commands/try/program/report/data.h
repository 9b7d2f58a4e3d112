/* A whole program's answer, for scripts. docs/your-program.md lists the keys. */
#ifndef TRY_PROGRAM_REPORT_DATA_H
#define TRY_PROGRAM_REPORT_DATA_H

#include "sentences.h"

void program_print_json(FILE *out, const ProgramAnswer *answer);
/* One row, without the lists. */
bool program_print_csv(FILE *out, const ProgramAnswer *answer, Error *error);

#endif
