#include "analysis.h"

#include "support/settings.h"

bool analysis_build(Analysis *analysis, Error *error) {
    return curves_build(analysis->results.rows[TABLE_TIMINGS],
                        analysis->results.counts[TABLE_TIMINGS], &analysis->curves, error);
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
        for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++)
            if (curve_last(curve, mode))
                return true;
    return false;
}

bool curve_is_probe(const Curve *curve) {
    return same(curve->workload, "intensity") || same(curve->workload, "branch") ||
           same(curve->workload, "chains") || same(curve->workload, "transfer");
}

/* tf32 is always named, so that it cannot be taken for f32. */
Short curve_name_among(const Curve *curves, size_t count, const Curve *curve) {
    Short name = short_text("%s", curve->workload);
    Settings settings = {0};
    settings_read(&settings, curve->params);
    for (size_t i = 0; i < settings.count; i++) {
        bool differs = same(settings.values[i], "tf32");
        for (const Curve *other = curves; other < curves + count; other++)
            differs |= same(other->workload, curve->workload) &&
                       !same(setting_in(other->params, settings.names[i]).text, settings.values[i]);
        if (differs)
            APPEND(name.text, " %s", settings.values[i]);
    }
    return name;
}

Short curve_name(const Analysis *analysis, const Curve *curve) {
    return curve_name_among(analysis->curves.curves, analysis->curves.curve_count, curve);
}

bool point_is_surveyed(const Point *point) {
    bool power_of_two = (point->position & (point->position - 1)) == 0;
    return power_of_two && point->best[MODE_HOST] && point->best[MODE_PAGEABLE] &&
           point->best[MODE_RESIDENT];
}

Mode ordinary_mode(const Point *point) {
    const Result *pageable = point->best[MODE_PAGEABLE], *staged = point->best[MODE_STAGED];
    return staged && (!pageable || staged->time_s.value < pageable->time_s.value) ? MODE_STAGED
                                                                                  : MODE_PAGEABLE;
}

Interval ordinary_speedup(const Point *point) {
    return point->speedup[ordinary_mode(point)];
}
