/* Everything that is derived from a results folder and written as files. */
#ifndef REPORT_RUN_REPORT_H
#define REPORT_RUN_REPORT_H

#include "core/analysis/analysis.h"

/* Writes the derived tables, plots/ and report.html. `plot_error` gets why plots are missing, if
 * they are, which is no failure: the tables and the page still come. */
bool report_write(const Analysis *analysis, const char *folder, Error *plot_error, Error *error);

#endif
