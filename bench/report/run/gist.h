/* What a run's verdicts come to, in a few sentences that a newcomer can act on. */
#ifndef REPORT_RUN_GIST_H
#define REPORT_RUN_GIST_H

#include "core/analysis/analysis.h"

/* What each of the three headline terms means, in their order. */
extern const char *const headline_meanings[HEADLINE_COUNT];

enum { MOST_GIST = 5 };
size_t gist_of(const Analysis *analysis, Sentence sentences[MOST_GIST]);

#endif
