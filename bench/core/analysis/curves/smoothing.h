/* Near a crossing the sizes lie close together, and the CPU's curve is nearly straight on log-log
 * axes. A line fitted to several noisy times has a smaller error than each of them. */
#ifndef ANALYSIS_CURVES_SMOOTHING_H
#define ANALYSIS_CURVES_SMOOTHING_H

#include "curve.h"

/* The speed-up at a point, with the CPU's time read off a line through it and the sizes close on
 * both sides. NaN where there are none, or where they do not lie on a line. */
Interval smoothed_speedup(const Curve *curve, const Point *point, Mode mode);

#endif
