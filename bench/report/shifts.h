/* How far the break-evens move: inside a real program, with another CPU, and from run to run. */
#ifndef REPORT_SHIFTS_H
#define REPORT_SHIFTS_H

#include "analysis/comparison.h"
#include "table.h"

/* For people. Each may have no rows. */
Table situations_table(const Analysis *analysis);
Table travel_table(const Analysis *analysis);
Table merged_table(const Comparison *comparison);
/* For scripts: merged.csv. */
Table merged_data(const Comparison *comparison);

#endif
