/* Lines or columns as a short list. */
#ifndef ARRAYS_RUNS_H
#define ARRAYS_RUNS_H

#include "support/text.h"

enum { MOST_RUNS = 8 };

/* Counted from 1. The first few runs are kept, and the rest are counted. */
typedef struct {
    size_t first[MOST_RUNS], last[MOST_RUNS];
    size_t count, others;
} Runs;

/* Adds those from `first` up to `end`, if there are any. */
void runs_add(Runs *runs, size_t first, size_t end);
/* 1-3,7 */
Short runs_text(const Runs *runs);

#endif
