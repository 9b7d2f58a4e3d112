/* Reasons to doubt a run, from its results alone. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "wording.h"

typedef struct {
    const char *id, *remedy;
    char cause[400];
    const char
        *caveat; /* for whoever only reads the times; NULL if they are sound in spite of it */
} Warning;

enum { MAX_WARNINGS = 20 };

typedef struct {
    Warning warnings[MAX_WARNINGS];
    size_t count;
} Warnings;

size_t warnings_find(const Analysis *analysis, Warning warnings[MAX_WARNINGS]);
/* "the run did not finish; its times are noisy", or empty. */
LongString warnings_caveats(const Warning *warnings, size_t count);

#endif
