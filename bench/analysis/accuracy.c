#include "accuracy.h"

#include <math.h>
#include <stdlib.h>

static const double clear_ratio = 1.5;

bool curve_tests_forecast(const Curve *curve) {
    return !curve_is_probe(curve) && !strstr(curve->params, "keep=") &&
           !strstr(curve->params, "tf32");
}

static void score_point(const Analysis *analysis, const Point *point, Mode only, double *errors,
                        Accuracy *accuracy) {
    Forecast forecast = forecast_loop(analysis, loop_at(point));
    double cpu_s = point->best[MODE_HOST]->warm_s;
    for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
        Interval guess_s = forecast.call_s[mode];
        if (!point->best[mode] || isnan(guess_s.value) ||
            (only == MODE_HOST ? mode == MODE_RESIDENT : mode != only))
            continue;
        double measured_s = point->best[mode]->warm_s;
        bool clear = fabs(log(cpu_s / measured_s)) > log(clear_ratio);
        errors[accuracy->cases++] = fabs(guess_s.value / measured_s - 1);
        accuracy->in_range += measured_s >= guess_s.low && measured_s <= guess_s.high;
        accuracy->clear_cases += clear;
        accuracy->right_winners += clear && (guess_s.value < cpu_s) == (measured_s < cpu_s);
    }
}

Accuracy forecast_accuracy(const Analysis *analysis, const Curve *only, Mode mode) {
    Accuracy accuracy = {.median_error = NAN};
    double *errors = can_forecast(analysis)
                         ? malloc((analysis->results.counts[TABLE_TIMINGS] + 1) * sizeof *errors)
                         : NULL;
    FOR_EACH_CURVE (curve, analysis)
        if (errors && (!only || curve == only) && curve_tests_forecast(curve))
            FOR_EACH_POINT (point, curve)
                if (point->best[MODE_HOST])
                    score_point(analysis, point, mode, errors, &accuracy);
    if (accuracy.cases > 0)
        accuracy.median_error = median_interval(errors, accuracy.cases).value;
    free(errors);
    return accuracy;
}
