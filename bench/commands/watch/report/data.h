/* The answer to `watch`, for scripts. docs/watch.md describes its keys. */
#ifndef WATCH_REPORT_DATA_H
#define WATCH_REPORT_DATA_H

#include "commands/watch/analysis/gains.h"
#include "report/table.h"

/* CSV has the sites alone. */
bool print_gains_data(FILE *out, const Gains *gains, Format format, Error *error);

#endif
