/* What holds the GPU's time up at one point. */
#ifndef ANALYSIS_CAUSE_H
#define ANALYSIS_CAUSE_H

#include "analysis.h"

typedef struct {
    const char *name, *meaning;
} Cause;

Cause cause_of(const Results *results, const Point *point, Mode mode);

#endif
