/* Sweeps that differ in their type alone, side by side. */
#ifndef ANALYSIS_PRECISIONS_H
#define ANALYSIS_PRECISIONS_H

#include "analysis.h"

enum { MAX_PRECISIONS = 8 };

typedef struct {
    size_t count;
    const Curve *curves[MAX_PRECISIONS]; /* from the most precise down */
    const Point *points[MAX_PRECISIONS]; /* at the largest position that all of them reach */
    const Point *usual;                  /* that of f32 */
} Precisions;

/* None, unless `curve` is in f32 and has been measured in a reduced type too. */
Precisions precisions_of(const Analysis *analysis, const Curve *curve);

#endif
