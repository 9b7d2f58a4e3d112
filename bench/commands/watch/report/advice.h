/* What a watched program's gains come to, in sentences. Each may be empty. */
#ifndef WATCH_REPORT_ADVICE_H
#define WATCH_REPORT_ADVICE_H

#include "suggestions.h"

enum { MAX_SIMILAR = 3, NOTES = 5 };

typedef struct {
    Steps plan;
    LongString answer;
    LongString warning; /* why nothing, or not all, could be seen */
    Suggestion steps[MAX_STEPS];
    Suggestion similar[MAX_SIMILAR]; /* work that is like one of our workloads */
    LongString notes[NOTES];
    LongString basis;
} Advice;

Advice advice_on(const Gains *gains, Audience audience);

#endif
