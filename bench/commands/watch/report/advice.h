/* What a watched program's gains come to, in sentences. Each may be empty. */
#ifndef WATCH_REPORT_ADVICE_H
#define WATCH_REPORT_ADVICE_H

#include "commands/watch/analysis/gains.h"

typedef struct {
    LongString opening; /* the program, and where its time went */
    LongString warning; /* why nothing, or not all, could be seen */
    LongString first;   /* what to do */
    LongString whole, kept, regions;
    LongString gaps, basis;
} Advice;

Advice advice_on(const Gains *gains);

#endif
