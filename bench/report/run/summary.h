/* What a run's verdicts come to, in a few sentences that a newcomer can act on. */
#ifndef REPORT_RUN_SUMMARY_H
#define REPORT_RUN_SUMMARY_H

#include "core/analysis/analysis.h"

/* What each of the three headline terms means, in their order. */
extern const char *const headline_meanings[HEADLINE_COUNT];

enum { MAX_SUMMARY_SENTENCES = 5 };
size_t summary_of(const Analysis *analysis, LongString sentences[MAX_SUMMARY_SENTENCES]);

#endif
