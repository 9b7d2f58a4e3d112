/* What a case with few rounds learns from the sizes beside it. Their times differ by steps that no
 * line foresees, so they lend none of those. But they scatter alike, so they lend that. */
#ifndef ANALYSIS_NEIGHBOURS_H
#define ANALYSIS_NEIGHBOURS_H

#include "curve.h"

/* The warm estimate of a point's best result, with the scatter of the nearest points behind it. */
Estimate neighbours_estimate(const Curve *curve, const Point *point, Mode mode);

#endif
