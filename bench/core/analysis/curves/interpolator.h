/* A time at one size, interpolated between measured ones on logarithmic axes. Past the last of
 * those, time grows with the size. */
#ifndef ANALYSIS_CURVES_INTERPOLATOR_H
#define ANALYSIS_CURVES_INTERPOLATOR_H

#include <math.h>

/* It starts with only its size. */
typedef struct {
    double size, below, below_s, above, above_s;
} Interpolator;

static inline void interpolator_add(Interpolator *interpolator, double size, double seconds) {
    if (!(seconds > 0) || !(size > 0))
        return;
    if (size <= interpolator->size && size > interpolator->below) {
        interpolator->below = size;
        interpolator->below_s = seconds;
    } else if (size > interpolator->size &&
               (interpolator->above == 0 || size < interpolator->above)) {
        interpolator->above = size;
        interpolator->above_s = seconds;
    }
}

/* NaN if nothing was offered. */
static inline double interpolator_value(Interpolator interpolator) {
    if (interpolator.below == 0)
        return interpolator.above > 0 ? interpolator.above_s : NAN;
    if (interpolator.above == 0)
        return interpolator.below_s * interpolator.size / interpolator.below;
    double part =
        log(interpolator.size / interpolator.below) / log(interpolator.above / interpolator.below);
    return interpolator.below_s * pow(interpolator.above_s / interpolator.below_s, part);
}

#endif
