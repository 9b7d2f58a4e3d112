/* What a run found out about the machine itself. */
#ifndef REPORT_RUN_MACHINE_TABLES_H
#define REPORT_RUN_MACHINE_TABLES_H

#include "core/analysis/analysis.h"
#include "report/table.h"

Table ceilings_table(const Analysis *analysis);
/* Of the estimates that rest on those ceilings. */
Table accuracy_table(const Analysis *analysis);
Table metadata_table(const Results *results);

#endif
