/* The top of a comparison: which node to take for each kind of work, and what the nodes are. */
#ifndef COMPARE_NODES_H
#define COMPARE_NODES_H

#include "comparison.h"
#include "report/table.h"
#include "report/warnings.h"

/* In MODE_TUNED or MODE_RESIDENT. */
Table choices_table(const Comparison *comparison, Mode mode);
/* For scripts: choices.csv. */
Table choices_data(const Comparison *comparison);

/* With the warnings of each run. */
Table nodes_table(const Comparison *comparison, const Warnings *warnings);
/* It has no rows unless a run says how its node was asked for. */
Table requests_table(const Comparison *comparison);
LongString warning_ids(const Warnings *warnings);

ShortString series_label(const Series *series);

#endif
