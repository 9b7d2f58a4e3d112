/* What a run's verdicts come to, in a few sentences that a newcomer can act on. */
#ifndef REPORT_RUN_SUMMARY_H
#define REPORT_RUN_SUMMARY_H

#include "core/analysis/analysis.h"
#include "report/table.h"

/* Of the workloads measured in one mode, those that the GPU clearly wins at their largest size. */
typedef struct {
    size_t won, unknown, measured;
} Wins;
Wins wins_in(const Analysis *analysis, Mode mode);

/* What the best CPU code gains over plain loops on one thread. Either may be empty. */
LongString tuning_sentence(const Analysis *analysis);
Table tuning_table(const Analysis *analysis);

enum { MAX_SUMMARY_SENTENCES = 5 };
size_t summary_of(const Analysis *analysis, LongString sentences[MAX_SUMMARY_SENTENCES]);

#endif
