/* How far the break-evens move from run to run. */
#ifndef COMPARE_MERGED_TABLE_H
#define COMPARE_MERGED_TABLE_H

#include "comparison.h"
#include "report/table.h"

/* For people. It may have no rows. */
Table merged_table(const Comparison *comparison);
/* For scripts: merged.csv. */
Table merged_data(const Comparison *comparison);

#endif
