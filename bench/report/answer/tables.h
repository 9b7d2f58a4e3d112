/* The table under an answer. Each keeps its most important rows. */
#ifndef REPORT_ANSWER_TABLES_H
#define REPORT_ANSWER_TABLES_H

#include "core/analysis/answer.h"
#include "report/table.h"

/* The variants and modes of the case itself. */
Table answer_variant_table(const Answer *answer, size_t max_rows);
/* The sweep through the case: the survey's sizes, and not the many added near a crossing. */
Table answer_sweep_table(const Answer *answer, size_t max_rows);

#endif
