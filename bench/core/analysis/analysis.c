#include "analysis.h"

#include "core/analysis/model/hand_tuned.h"

#include <math.h>

bool analysis_build(Analysis *analysis, Error *error) {
    const Results *results = &analysis->results;
    if (!curves_build(results->rows[TABLE_TIMINGS], results->counts[TABLE_TIMINGS],
                      &analysis->curves, error))
        return false;
    analysis->model = machine_model_of(results, &analysis->curves);
    hand_tuned_judge(&analysis->curves, results, &analysis->model);
    analysis->only_microbenchmarks = true;
    FOR_EACH_CURVE (curve, analysis)
        analysis->only_microbenchmarks &= curve_is_microbenchmark(curve);
    return true;
}

bool analysis_open(Analysis *analysis, const char *folder, Error *error) {
    *analysis = (Analysis){0};
    if (results_read(&analysis->results, folder, error) && analysis_build(analysis, error))
        return true;
    analysis_close(analysis);
    return false;
}

void analysis_close(Analysis *analysis) {
    curves_free(&analysis->curves);
    results_free(&analysis->results);
}

bool analysis_has_gpu(const Analysis *analysis) {
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_MODE (mode, ON_GPU)
            if (curve_last(curve, mode))
                return true;
    return false;
}

bool analysis_is_finished(const Analysis *analysis) {
    return !isnan(results_number(&analysis->results, "duration_s"));
}
