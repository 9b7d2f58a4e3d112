/* A case with few rounds says little of its own noise. Nearby sizes are disturbed alike, so their
 * noise is pooled. Their times are not. */
#ifndef ANALYSIS_CURVES_NEARBY_NOISE_H
#define ANALYSIS_CURVES_NEARBY_NOISE_H

#include "curve.h"

/* Of the best results in that mode at the points around this one. */
Noise nearby_noise(const Curve *curve, const Point *point, Mode mode);

#endif
