/* The derived tables that scripts read. docs/results.md describes their columns. */
#ifndef REPORT_RUN_DATA_H
#define REPORT_RUN_DATA_H

#include "core/analysis/analysis.h"
#include "report/table.h"

/* breakeven.csv, headline.csv, speedups.csv, roofs.csv and accuracy.csv. */
Table breakeven_data(const Analysis *analysis);
Table headline_data(const Analysis *analysis);
Table speedup_data(const Analysis *analysis);
Table roof_data(const Analysis *analysis);
Table accuracy_data(const Analysis *analysis);

/* What `run` and `report` print for scripts: breakeven.csv's rows, and those of tuned copies. */
Table verdicts_data(const Analysis *analysis);

#endif
