#include "lookup.h"

#include <math.h>

static bool is_on_curve(const CaseKey *key, const Curve *curve) {
    CaseKey sweep = key_of_sweep(key, curve->axis);
    return key_position(key, curve->axis) > 0 && key_compare_problems(&sweep, &curve->key) == 0;
}

/* The first sweep that covers the case with both sides, or NULL. */
static const Curve *interpolate_case(const Analysis *stored, const CaseKey *key, size_t threads,
                                     InterpolatedPoint *interpolated) {
    FOR_EACH_CURVE (curve, stored) {
        if (!is_on_curve(key, curve) ||
            !interpolate_point(curve, key_position(key, curve->axis), (CpuChoice){threads, NAN},
                               interpolated) ||
            !(interpolated->point.best[MODE_PAGEABLE] || interpolated->point.best[MODE_TUNED]))
            continue;
        FOR_EACH_SLOT (mode, ANY_MODE)
            SET_TEXT(interpolated->timings[mode].key.options, "%s", key->options);
        return curve;
    }
    return NULL;
}

static const Point *interpolate_or_null(const Analysis *stored, CaseKey key, size_t threads,
                                        InterpolatedPoint *interpolated) {
    return interpolate_case(stored, &key, threads, interpolated) ? &interpolated->point : NULL;
}

static bool fail_uncovered(const Analysis *stored, const CaseKey *key, size_t threads,
                           Error *error) {
    const char *lead = ". It has";
    error_set(error, EXIT_USAGE, "%.200s has not measured both sides of %s at size %zu, %s",
              stored->results.folder.text, key->workload, key->size, key_params(key).text);
    if (threads > 0)
        APPEND(error->message, ", with --threads %zu", threads);
    FOR_EACH_CURVE (curve, stored) {
        const Point *last = curve_last(curve, MODE_PAGEABLE);
        bool is_alike =
            curve->key.situation == key->situation || curve->key.situation == SITUATION_HOT;
        if (!last || !is_alike || !same(curve->key.workload, key->workload))
            continue;
        APPEND(error->message, "%s %s %zu to %zu with %s", lead, curve->axis,
               curve->points->position, last->position, key_sweep_params(&curve->key).text);
        lead = "; and";
    }
    if (key->keep == KEEP_ALL)
        APPEND(error->message, ". The answer without --keep has the time with the data kept too");
    APPEND(error->message, ". Ask for a case that it has, or leave --machine out to measure here");
    return false;
}

static void note_interpolation(const InterpolatedPoint *interpolated, Answer *answer) {
    FOR_EACH_SLOT (mode, ANY_MODE) {
        if (interpolated->below[mode] == 0)
            continue;
        answer->is_interpolated |=
            mode == MODE_HOST || mode == MODE_TUNED || mode_has(mode, IN_HEADLINE);
        if (mode != MODE_HOST && mode != answer->mode)
            continue;
        if (answer->below == 0 || interpolated->below[mode] < answer->below)
            answer->below = interpolated->below[mode];
        if (interpolated->above[mode] > answer->above)
            answer->above = interpolated->above[mode];
    }
}

bool lookup_answer(const Analysis *stored, const Workload *workload, CaseKey key, size_t threads,
                   Lookup *lookup, Error *error) {
    double calls = key.calls ? (double)key.calls : NAN;
    key.calls = 0;
    const Curve *curve = interpolate_case(stored, &key, threads, &lookup->own);
    if (!curve)
        return fail_uncovered(stored, &key, threads, error);
    Answer *answer = &lookup->answer;
    const Point *point = &lookup->own.point;
    interpolate_point(curve, point->position, (CpuChoice){threads, calls}, &lookup->over_calls);
    SET_TEXT(lookup->over_calls.timings[MODE_HOST].key.options, "%s", key.options);
    *answer =
        answer_at(stored, workload, curve, point, lookup->over_calls.point.best[MODE_HOST], calls);
    if (calls > 0 && isnan(answer->gpu->timing->once_s))
        return FAIL(error, EXIT_USAGE, "%.200s does not hold the start-up that --calls counts",
                    stored->results.folder.text);
    answer->is_stored = true;
    answer->threads = threads;
    note_interpolation(&lookup->own, answer);
    for (Situation situation = 0; situation < SITUATION_COUNT; situation++) {
        CaseKey other = key;
        other.situation = situation;
        if (situation != key.situation)
            answer->situations[situation] =
                interpolate_or_null(stored, other, threads, &lookup->situations[situation]);
    }
    if (key.keep != KEEP_ALL) {
        key.keep = key.keep == KEEP_MODEL ? KEEP_NONE : KEEP_MODEL;
        answer->with_model_kept = interpolate_or_null(stored, key, threads, &lookup->other_model);
    }
    return true;
}
