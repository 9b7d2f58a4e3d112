/* The answer to `watch`, for scripts. docs/watch.md describes its keys. */
#ifndef REPORT_WATCH_DATA_H
#define REPORT_WATCH_DATA_H

#include "analysis/gains.h"
#include "table.h"

/* CSV has the sites alone. */
bool print_gains_data(FILE *out, const Gains *gains, Format format, Error *error);
/* "measured", "estimate", or NULL where nothing was forecast. */
const char *basis_of(const Gain *gain);

#endif
