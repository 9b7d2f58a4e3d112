/* A comparison of runs, as tables, plots and a page. */
#ifndef COMPARE_REPORT_H
#define COMPARE_REPORT_H

#include "comparison.h"
#include "report/table.h"

/* The warnings are for whoever made the runs, so only this prints them whole. */
void compare_warn(FILE *out, const Comparison *comparison);

bool compare_print(FILE *out, const Comparison *comparison, Format format, Error *error);
/* Writes compare.csv, merged.csv, choices.csv, plots/ and compare.html; for two runs of one
 * machine, regressions.csv too. `plot_error` is as for report_write. */
bool compare_write(const Comparison *comparison, const char *folder, Error *plot_error,
                   Error *error);

#endif
