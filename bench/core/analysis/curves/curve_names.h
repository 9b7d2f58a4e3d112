/* Short names that tell curves apart. */
#ifndef ANALYSIS_CURVES_CURVE_NAMES_H
#define ANALYSIS_CURVES_CURVE_NAMES_H

#include "curve.h"

/* From their keys, suites and traits alone. */
void curves_name(Curve *curves, size_t count);

#endif
