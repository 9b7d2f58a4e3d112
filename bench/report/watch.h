/* The answer to `watch`: a screen, a page, and data for scripts. */
#ifndef REPORT_WATCH_H
#define REPORT_WATCH_H

#include "analysis/gains.h"
#include "table.h"

bool print_gains(FILE *out, const Gains *gains, Format format, Error *error);
/* watch.html and watch.json */
bool write_gains(const Gains *gains, const char *folder, Error *error);

#endif
