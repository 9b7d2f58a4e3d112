/* The top of a comparison: which node to take for each kind of work, and what the nodes are. */
#ifndef COMPARE_NODES_H
#define COMPARE_NODES_H

#include "ranking.h"
#include "report/table.h"

bool has_prices(const Comparison *comparison);
/* Which device leads most workloads at their largest sizes, in time and in cost. */
LongString choice_sentence(const Comparison *comparison);
/* "tie: a (GPU), b (CPU only)" */
LongString ranking_in_words(const Comparison *comparison, Ranking ranking);

/* In MODE_TUNED or MODE_RESIDENT. */
Table choices_table(const Comparison *comparison, Mode mode);
/* For scripts: choices.csv. */
Table choices_data(const Comparison *comparison);

/* Of each run's warnings it has only what a reader of its times must know. */
Table nodes_table(const Comparison *comparison);
/* It has no rows unless a run says how its node was asked for. */
Table requests_table(const Comparison *comparison);

/* "4,096 (matrix edge)" */
ShortString series_size(const Series *series, size_t position);
ShortString series_label(const Series *series);

#endif
