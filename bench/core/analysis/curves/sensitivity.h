/* How far a break-even would move on a machine with another CPU. This is computed, by scaling the
 * CPU's measured times, and is itself no measurement. */
#ifndef ANALYSIS_CURVES_SENSITIVITY_H
#define ANALYSIS_CURVES_SENSITIVITY_H

#include "curve.h"

/* Hosts of one kind have differed by about this much. */
#define SENSITIVITY_FACTOR 1.5

/* Up to `low`, even a CPU that much slower clearly wins; from `high`, even one that much faster
 * clearly loses. Both are interpolated, and NaN unless they lie between two measured points. */
typedef struct {
    double low, high;
    Outcome outcome; /* `never` or `always` if that holds for either CPU; else `crosses`, or none */
} Sensitivity;

Sensitivity sensitivity_of(const Curve *curve, Mode mode);

#endif
