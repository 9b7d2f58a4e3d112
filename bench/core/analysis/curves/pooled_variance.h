/* What a case with few rounds learns from the sizes beside it. They scatter alike, so they lend
 * that. Their times may differ by steps, and only a bracket draws on those: see smoothing.h. */
#ifndef ANALYSIS_CURVES_POOLED_VARIANCE_H
#define ANALYSIS_CURVES_POOLED_VARIANCE_H

#include "curve.h"

/* The warm estimate of a point's best result, with the scatter of the nearest points behind it. */
LogMean pooled_log_mean(const Curve *curve, const Point *point, Mode mode);

#endif
