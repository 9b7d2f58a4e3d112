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

/* A field that is 0 or NULL matches anything. */
typedef struct {
    const char *workload;
    unsigned traits;
    BeDtype dtype;
    const char *option, *value;
} CurveFilter;

/* The first curve that matches, or NULL. Only a workload's default sweep counts: not one with
 * --keep or --calls, or with another situation, shape or axis. */
const Curve *curves_find(const Curves *curves, CurveFilter filter);

#endif
