/* What the commands print. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "verdicts.h"

bool print_verdicts(FILE *out, const Analysis *analysis, Format format, Error *error);
void print_warnings(FILE *out, const Analysis *analysis);
bool print_claims(FILE *out, const Analysis *analysis, Format format, Error *error);

#endif
