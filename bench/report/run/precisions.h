/* What each step down in precision buys each side. A side meets only itself across types. */
#ifndef REPORT_RUN_PRECISIONS_H
#define REPORT_RUN_PRECISIONS_H

#include "report/figures/figures.h"
#include "report/table.h"

extern const char precisions_heading[];
Table precisions_table(const Analysis *analysis);
/* One for each workload. They illustrate the "claim" of this name. */
extern const char precisions_topic[];
void figures_of_precisions(Gallery *gallery, const Analysis *analysis);

#endif
