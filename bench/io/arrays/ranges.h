/* Lines or columns as a short list. */
#ifndef ARRAYS_RANGES_H
#define ARRAYS_RANGES_H

#include "support/text.h"

enum { MAX_RANGES = 8 };

/* Counted from 1. The first few ranges are kept, and the rest are counted. */
typedef struct {
    size_t first[MAX_RANGES], last[MAX_RANGES];
    size_t count, others;
} Ranges;

/* Adds those from `first` up to `end`, if there are any. */
void ranges_add(Ranges *ranges, size_t first, size_t end);
/* 1-3,7 */
ShortString ranges_text(const Ranges *ranges);

#endif
