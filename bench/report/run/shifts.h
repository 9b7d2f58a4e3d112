/* How far the break-evens move: inside a real program, and with another CPU. */
#ifndef REPORT_RUN_SHIFTS_H
#define REPORT_RUN_SHIFTS_H

#include "core/analysis/analysis.h"
#include "report/table.h"

/* For people. Each may have no rows. */
Table situations_table(const Analysis *analysis);
Table sensitivity_table(const Analysis *analysis);

#endif
