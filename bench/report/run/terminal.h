/* What the commands print. */
#ifndef REPORT_RUN_TERMINAL_H
#define REPORT_RUN_TERMINAL_H

#include "verdicts.h"

/* The headline; and with `details`, all the other tables too. */
bool print_verdicts(FILE *out, const Analysis *analysis, Format format, bool details, Error *error);
void print_warnings(FILE *out, const Analysis *analysis);

#endif
