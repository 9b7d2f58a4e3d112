/* A time at one size, read between measured ones on logarithmic axes. Past the last of those, time
 * grows with the size. */
#ifndef ANALYSIS_CURVES_INTERPOLATOR_H
#define ANALYSIS_CURVES_INTERPOLATOR_H

#include <math.h>

/* It starts with only its size. */
typedef struct {
    double size, below, below_s, above, above_s;
} Interpolator;

static inline void interpolator_add(Interpolator *reading, double size, double seconds) {
    if (!(seconds > 0) || !(size > 0))
        return;
    if (size <= reading->size && size > reading->below) {
        reading->below = size;
        reading->below_s = seconds;
    } else if (size > reading->size && (reading->above == 0 || size < reading->above)) {
        reading->above = size;
        reading->above_s = seconds;
    }
}

/* NaN if nothing was offered. */
static inline double interpolator_value(Interpolator reading) {
    if (reading.below == 0)
        return reading.above > 0 ? reading.above_s : NAN;
    if (reading.above == 0)
        return reading.below_s * reading.size / reading.below;
    double part = log(reading.size / reading.below) / log(reading.above / reading.below);
    return reading.below_s * pow(reading.above_s / reading.below_s, part);
}

#endif
