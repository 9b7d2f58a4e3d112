/* What a watched program's gains come to, in sentences. Each may be empty. */
#ifndef WATCH_REPORT_ADVICE_H
#define WATCH_REPORT_ADVICE_H

#include "commands/watch/analysis/gains.h"

typedef struct {
    Sentence opening; /* the program, and where its time went */
    Sentence blind;   /* why nothing, or not all, could be seen */
    Sentence first;   /* what to do */
    Sentence whole, kept, regions;
    Sentence gaps, basis;
} Advice;

Advice advice_on(const Gains *gains);

#endif
