/* The first picture: a row for each workload, coloured by who wins. */
#ifndef REPORT_FIGURES_MAP_H
#define REPORT_FIGURES_MAP_H

#include "core/analysis/analysis.h"
#include "report/plot.h"

/* Against the size, and against the CPU's time for a call. */
extern const char map_topic[];
void figures_of_map(Gallery *gallery, const Analysis *analysis);

#endif
