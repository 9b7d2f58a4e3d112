/* The top of a comparison: which node to take for each kind of work, and what the nodes are. */
#ifndef REPORT_NODES_H
#define REPORT_NODES_H

#include "analysis/comparison.h"
#include "table.h"
#include "warnings.h"

/* In MODE_TUNED or MODE_RESIDENT. */
Table choices_table(const Comparison *comparison, Mode mode);
/* For scripts: choices.csv. */
Table choices_data(const Comparison *comparison);

/* With the warnings of each run. */
Table nodes_table(const Comparison *comparison, const Warnings *warnings);
/* It has no rows unless a run says how its node was asked for. */
Table requests_table(const Comparison *comparison);
Sentence warning_ids(const Warnings *warnings);

#endif
