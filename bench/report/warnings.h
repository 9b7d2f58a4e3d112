/* Reasons to doubt a run, from its results alone. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "wording.h"

typedef struct {
    const char *id, *remedy;
    char cause[400];
} Warning;

enum { MAX_WARNINGS = 20 };

typedef struct {
    Warning warnings[MAX_WARNINGS];
    size_t count;
} Warnings;

size_t warnings_find(const Analysis *analysis, Warning warnings[MAX_WARNINGS]);

#endif
