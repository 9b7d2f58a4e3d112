/* A curve at any position within it: as measured, or interpolated between the two nearest points on
 * log-log axes. Nothing is extrapolated. */
#ifndef ANALYSIS_CURVES_INTERPOLATION_H
#define ANALYSIS_CURVES_INTERPOLATION_H

#include "curve.h"

/* It points into itself, so it must stay where it was filled. */
typedef struct {
    Point point;
    Result results[MODE_SLOTS];
    Timing timings[MODE_SLOTS];
    size_t below[MODE_SLOTS], above[MODE_SLOTS]; /* the interpolated sizes; 0 if measured */
} InterpolatedPoint;

/* Which of the CPU's results count. */
typedef struct {
    size_t threads; /* 0 for its best number */
    double calls;   /* that share its start-up; NaN for warm calls */
} CpuChoice;

/* NULL where the CPU has no time. */
const Point *interpolate_point(const Curve *curve, size_t position, CpuChoice cpu,
                               InterpolatedPoint *interpolated);

/* The CPU's best result with that many threads, or with any for 0. NULL if only a plain loop was
 * tried with them while tuned code is the best, since that would flatter the GPU. */
const Result *cpu_with_threads(const Point *point, size_t threads);
/* The same, counting start-up. Over few calls, a library that plans briefly may beat one that plans
 * well. */
const Result *cpu_chosen(const Point *point, CpuChoice cpu);

/* `part` runs from 0 at the first to 1 at the second. */
LogMean log_mean_interpolate(LogMean below, LogMean above, double part);
/* The CPU's best time for a call at any position. */
double cpu_time_at(const Curve *curve, double position);

#endif
