/* A case with few rounds has a poor estimate of its own variance. Neighbouring sizes scatter alike,
 * so their variances are pooled. Their means are not: see smoothing.h for that. */
#ifndef ANALYSIS_CURVES_POOLED_VARIANCE_H
#define ANALYSIS_CURVES_POOLED_VARIANCE_H

#include "curve.h"

/* The warm mean of a point's best result, with the variance pooled over the nearest points. */
LogMean pooled_log_mean(const Curve *curve, const Point *point, Mode mode);

#endif
