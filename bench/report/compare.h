/* A comparison of runs, as tables, plots and a page. */
#ifndef REPORT_COMPARE_H
#define REPORT_COMPARE_H

#include "analysis/comparison.h"
#include "table.h"

bool compare_print(FILE *out, const Comparison *comparison, Format format, Error *error);
/* Writes compare.csv, plots/ and compare.html. `undrawn` is as for report_write. */
bool compare_write(const Comparison *comparison, const char *folder, Error *undrawn, Error *error);

#endif
