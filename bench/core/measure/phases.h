/* A way of timing: upload, compute and download apart, with a wait after each. */
#ifndef MEASURE_PHASES_H
#define MEASURE_PHASES_H

#include "runner.h"

/* Puts the medians of that many passes into the row. */
const char *measure_phases(Runner *runner, size_t passes, Timing *timing);

#endif
