#include "lookup.h"

#include <math.h>

static bool is_on_curve(const CaseKey *key, const Curve *curve) {
    CaseKey sweep = key_of_sweep(key, curve->axis);
    return key_position(key, curve->axis) > 0 && key_compare_problems(&sweep, &curve->key) == 0;
}

/* The first sweep that covers the case with both sides, or NULL. */
static const Curve *read_case(const Analysis *stored, const CaseKey *key, size_t threads,
                              InterpolatedPoint *between) {
    FOR_EACH_CURVE (curve, stored) {
        if (!is_on_curve(key, curve) ||
            !interpolate_point(curve, key_position(key, curve->axis), (CpuChoice){threads, NAN},
                               between) ||
            !(between->point.best[MODE_PAGEABLE] || between->point.best[MODE_TUNED]))
            continue;
        FOR_EACH_SLOT (mode, ANY_MODE)
            SET_TEXT(between->timings[mode].key.options, "%s", key->options);
        return curve;
    }
    return NULL;
}

static const Point *read_other(const Analysis *stored, CaseKey key, size_t threads,
                               InterpolatedPoint *between) {
    return read_case(stored, &key, threads, between) ? &between->point : NULL;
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

static void note_interpolation(const InterpolatedPoint *read, Answer *answer) {
    FOR_EACH_SLOT (mode, ANY_MODE) {
        if (read->below[mode] == 0)
            continue;
        answer->is_interpolated |=
            mode == MODE_HOST || mode == MODE_TUNED || mode_has(mode, IN_HEADLINE);
        if (mode != MODE_HOST && mode != answer->mode)
            continue;
        if (answer->below == 0 || read->below[mode] < answer->below)
            answer->below = read->below[mode];
        if (read->above[mode] > answer->above)
            answer->above = read->above[mode];
    }
}

bool lookup_answer(const Analysis *stored, const Workload *workload, CaseKey key, size_t threads,
                   Lookup *lookup, Error *error) {
    double calls = key.calls ? (double)key.calls : NAN;
    key.calls = 0;
    const Curve *curve = read_case(stored, &key, threads, &lookup->own);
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
                read_other(stored, other, threads, &lookup->situations[situation]);
    }
    if (key.keep != KEEP_ALL) {
        key.keep = key.keep == KEEP_MODEL ? KEEP_NONE : KEEP_MODEL;
        answer->with_model_kept = read_other(stored, key, threads, &lookup->other_model);
    }
    return true;
}
