/* Timings, sorted into curves: one for each sweep. */
#ifndef ANALYSIS_CURVES_CURVES_H
#define ANALYSIS_CURVES_CURVES_H

#include "crossing.h"

/* Points into the timings, which must stay where they are. Curves are in the order measured. */
typedef struct {
    Curve *curves;
    size_t curve_count;
    Point *points;
    Result *results;
    CurveRow *rows;
} Curves;

bool curves_build(const Timing *timings, size_t count, Curves *curves, Error *error);
void curves_free(Curves *curves);
/* Orders two Curves by what they sweep, as strcmp does. */
int curves_compare(const void *left, const void *right);

/* What is left out may be anything. */
typedef struct {
    const char *workload;
    unsigned traits;
    BeDtype dtype;
    const char *option, *value;
} CurveFilter;

/* The first such curve, or NULL. Only a workload's own experiment counts: not one with data kept,
 * calls counted, or another situation, shape or axis. */
const Curve *curves_find(const Curves *curves, CurveFilter filter);

#endif
