/* Interpolation on log-log axes, where a power law is a straight line. */
#ifndef ANALYSIS_CURVES_INTERPOLATOR_H
#define ANALYSIS_CURVES_INTERPOLATOR_H

#include <math.h>

/* How far `x` lies from `below` towards `above` on a logarithmic axis, from 0 to 1. */
static inline double log_fraction(double below, double x, double above) {
    return log(x / below) / log(above / below);
}

/* The inverse: the value that lies that far between the two. */
static inline double log_interpolate(double below, double above, double fraction) {
    return below * pow(above / below, fraction);
}

/* Finds the time at one size from measured times, which may come in any order. It starts with only
 * `size` set. Below the smallest measured size the time is constant, and above the largest it grows
 * in proportion. */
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

/* NaN if nothing was added. */
static inline double interpolator_value(Interpolator interpolator) {
    if (interpolator.below == 0)
        return interpolator.above > 0 ? interpolator.above_s : NAN;
    if (interpolator.above == 0)
        return interpolator.below_s * interpolator.size / interpolator.below;
    return log_interpolate(interpolator.below_s, interpolator.above_s,
                           log_fraction(interpolator.below, interpolator.size, interpolator.above));
}

#endif
