/* Reasons to doubt a run, from its results alone. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "wording.h"

typedef struct {
    const char *id, *remedy;
    char cause[400];
    const char *caveat; /* for readers of the times; NULL if those are sound in spite of it */
} Warning;

enum { MAX_WARNINGS = 20 };

typedef struct {
    Warning warnings[MAX_WARNINGS];
    size_t count;
} Warnings;

Warnings warnings_of(const Analysis *analysis);
/* "the run did not finish; its times are noisy", or empty. */
LongString warnings_caveats(const Warnings *found);

#endif
