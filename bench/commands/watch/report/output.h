/* The answer to `watch`: a screen, a page, and data for scripts. */
#ifndef WATCH_REPORT_OUTPUT_H
#define WATCH_REPORT_OUTPUT_H

#include "commands/watch/analysis/gains.h"
#include "report/table.h"

bool print_gains(FILE *out, const Gains *gains, Format format, Error *error);
/* watch.html and watch.json */
bool write_gains(const Gains *gains, const char *folder, Error *error);

#endif
