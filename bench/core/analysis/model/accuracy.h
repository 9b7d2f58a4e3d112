/* How near the estimates come to what a run measured. */
#ifndef ANALYSIS_MODEL_ACCURACY_H
#define ANALYSIS_MODEL_ACCURACY_H

#include "core/analysis/analysis.h"
#include "performance_model.h"

/* Whether the estimates are compared with this curve's measurements. */
bool curve_tests_predictions(const Curve *curve);

typedef struct {
    size_t cases, in_range; /* that have a range; and whose time lies in it */
    /* Those whose true ratio is beyond 1.5 either way, and those that got the right verdict. */
    size_t clear_cases, right_winners;
    double median_error; /* |estimated / measured - 1| */
    double median_bias;  /* the same with its sign: below 0, the estimates flatter the GPU */
} Accuracy;

/* Every curve, unless one of these is given. */
typedef struct {
    const Curve *curve;
    Suite suite;
} Scope;

/* In one mode, or with MODE_HOST in all that copy. */
Accuracy prediction_accuracy(const Analysis *analysis, Scope scope, Mode mode);

#endif
