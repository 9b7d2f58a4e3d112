#include "accuracy.h"

#include "io/dtype.h"
#include "prediction.h"

#include <math.h>
#include <stdlib.h>

static const double clear_ratio = 1.5;

bool curve_tests_predictions(const Curve *curve) {
    return !curve_is_microbenchmark(curve) && curve->key.keep == KEEP_NONE &&
           curve->key.situation == SITUATION_HOT && curve->key.dtype &&
           !dtype_is_reduced(curve->key.dtype);
}

static void score_point(const Analysis *analysis, const Point *point, Mode only, double *errors,
                        Accuracy *accuracy) {
    ModelledTimes modelled = performance_model_loop(&analysis->model, loop_at(point));
    double cpu_s = point->best[MODE_HOST]->warm_s;
    FOR_EACH_MODE (mode, ON_GPU) {
        Interval guess_s = modelled.call_s[mode];
        if (!point->best[mode] || isnan(guess_s.low) ||
            (only == MODE_HOST ? !mode_has(mode, MOVES_DATA) : mode != only))
            continue;
        double measured_s = point->best[mode]->warm_s;
        bool clear = fabs(log(cpu_s / measured_s)) > log(clear_ratio);
        Winner said = certain_winner(speedup_of(cpu_s, guess_s));
        Winner won = measured_s < cpu_s ? WINNER_GPU : WINNER_CPU;
        accuracy->clear_cases += clear;
        accuracy->right_winners += clear && said == won;
        if (isnan(guess_s.value))
            continue;
        errors[accuracy->cases++] = guess_s.value / measured_s - 1;
        accuracy->in_range += measured_s >= guess_s.low && measured_s <= guess_s.high;
    }
}

Accuracy prediction_accuracy(const Analysis *analysis, Scope scope, Mode mode) {
    Accuracy accuracy = {.median_error = NAN, .median_bias = NAN};
    const Curve *curves = scope.curve ? scope.curve : analysis->curves.curves;
    size_t count = scope.curve ? 1 : analysis->curves.curve_count, points = 1;
    for (size_t i = 0; i < count; i++)
        points += curves[i].point_count;
    double *errors = performance_model_applies(&analysis->model)
                         ? malloc(points * MODE_COUNT * sizeof *errors)
                         : NULL;
    for (size_t i = 0; i < count && errors; i++)
        FOR_EACH_POINT (point, &curves[i])
            if (point->best[MODE_HOST] && curve_tests_predictions(&curves[i]) &&
                (!scope.suite || curves[i].suite == scope.suite))
                score_point(analysis, point, mode, errors, &accuracy);
    if (accuracy.cases > 0) {
        accuracy.median_bias = median_interval(errors, accuracy.cases).value;
        for (size_t i = 0; i < accuracy.cases; i++)
            errors[i] = fabs(errors[i]);
        accuracy.median_error = median_interval(errors, accuracy.cases).value;
    }
    free(errors);
    return accuracy;
}
