/* What a run found out about the machine itself. */
#ifndef REPORT_MACHINE_TABLES_H
#define REPORT_MACHINE_TABLES_H

#include "analysis/analysis.h"
#include "table.h"

Table ceilings_table(const Analysis *analysis);
/* Of the estimates that rest on those ceilings. */
Table accuracy_table(const Analysis *analysis);
Table facts_table(const Results *results);

#endif
