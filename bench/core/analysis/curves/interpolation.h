/* A curve at any position within it: as measured, or read between the two nearest points on
 * logarithmic axes. Nothing is read beyond a curve's ends. */
#ifndef ANALYSIS_CURVES_INTERPOLATION_H
#define ANALYSIS_CURVES_INTERPOLATION_H

#include "curve.h"

/* It points into itself, so it must stay where it was filled. */
typedef struct {
    Point point;
    Result results[MODE_SLOTS];
    Timing timings[MODE_SLOTS];
    size_t below[MODE_SLOTS], above[MODE_SLOTS]; /* what each was read between; 0 if measured */
} InterpolatedPoint;

/* Which of the CPU's results count. */
typedef struct {
    size_t threads; /* 0 for its best number */
    double calls;   /* that share its start-up; NaN for warm calls */
} CpuChoice;

/* NULL where the CPU has no time. */
const Point *interpolate_point(const Curve *curve, size_t position, CpuChoice cpu,
                               InterpolatedPoint *interpolated);

/* The CPU's best result with that many threads, or with any for 0. A plain loop does not stand in
 * for tuned code that was not tried with them. */
const Result *cpu_with_threads(const Point *point, size_t threads);
/* The same; but over few calls, a library with a quick plan may beat one with a good plan. */
const Result *cpu_chosen(const Point *point, CpuChoice cpu);

/* `part` runs from 0 at the first to 1 at the second. */
LogMean log_mean_interpolate(LogMean below, LogMean above, double part);
double log_fraction(size_t below, size_t position, size_t above);

#endif
