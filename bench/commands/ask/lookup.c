#include "lookup.h"

#include <math.h>

/* The case at the same place, with only this difference. NULL if it is not stored. */
static const Point *sibling(const Analysis *stored, const NearestCase *nearest, CaseKey sweep,
                            InterpolatedPoint *room) {
    FOR_EACH_CURVE (curve, stored)
        if (same(curve->axis, nearest->curve->axis) &&
            key_compare_problems(&sweep, &curve->key) == 0)
            return interpolate_point(curve, nearest->position, (CpuChoice){nearest->threads, NAN},
                                     room);
    return NULL;
}

static void find_siblings(const Analysis *stored, const NearestCase *nearest, Lookup *lookup) {
    CaseKey own = nearest->curve->key, other = own;
    for (other.situation = 0; other.situation < SITUATION_COUNT; other.situation++)
        if (other.situation != own.situation)
            lookup->answer.situations[other.situation] =
                sibling(stored, nearest, other, &lookup->situations[other.situation]);
    if (own.keep == KEEP_ALL || nearest->as_kept)
        return;
    own.keep = own.keep == KEEP_MODEL ? KEEP_NONE : KEEP_MODEL;
    lookup->answer.with_model_kept = sibling(stored, nearest, own, &lookup->other_model);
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

/* Along an option, an interpolated time has that option of the nearer point. */
static void interpolate_own(const NearestCase *nearest, double calls, InterpolatedPoint *room) {
    const Curve *curve = nearest->curve;
    interpolate_point(curve, nearest->position, (CpuChoice){nearest->threads, calls}, room);
    FOR_EACH_SLOT (mode, ANY_MODE) {
        CaseKey *key = &room->timings[mode].key;
        Settings options = {0};
        settings_read(&options, key->options);
        key->options[0] = '\0';
        for (size_t i = 0; i < options.count; i++)
            APPEND(key->options, "%s%s=%s", i ? " " : "", options.names[i],
                   same(options.names[i], curve->axis) ? short_string("%zu", nearest->position).text
                                                       : options.values[i]);
    }
}

/* Data that stays on the GPU still makes the trip once, as part of start-up. */
static void add_trip_to_start_up(InterpolatedPoint *own) {
    const Result *kept = own->point.best[MODE_RESIDENT], *copied = own->point.best[MODE_PAGEABLE];
    Result result = *kept;
    Timing timing = *kept->timing;
    timing.once_s += copied ? fmax(0, copied->warm_s - kept->warm_s) : 0;
    own->timings[MODE_RESIDENT] = timing;
    result.timing = &own->timings[MODE_RESIDENT];
    own->results[MODE_RESIDENT] = result;
    own->point.best[MODE_RESIDENT] = &own->results[MODE_RESIDENT];
}

static bool has_start_up(const Point *point) {
    FOR_EACH_SLOT (mode, ON_GPU)
        if (point->best[mode] && !isnan(point->best[mode]->timing->once_s))
            return true;
    return false;
}

static double ratio_unless_alike(double stored, double wanted) {
    return stored > 0 && wanted > 0 && fabs(log(stored / wanted)) > log(1.1) ? stored / wanted : 1;
}

static void note_amounts(const WantedCase *wanted, NearestCase *nearest, Lookup *lookup) {
    const Timing *timing = lookup->own.point.best[MODE_HOST]->timing;
    bool is_same = nearest->distance == 0;
    lookup->work_ratio = is_same ? 1 : ratio_unless_alike(timing->work, wanted->work);
    lookup->bytes_ratio =
        is_same ? 1 : ratio_unless_alike(timing->bytes_in + timing->bytes_out, wanted->bytes);
    if (lookup->work_ratio != 1)
        nearest_note(nearest, 0,
                     short_string("%s your work", format_ratio(lookup->work_ratio).text).text);
    if (lookup->bytes_ratio != 1)
        nearest_note(nearest, 0,
                     short_string("%s your bytes", format_ratio(lookup->bytes_ratio).text).text);
}

void lookup_answer(const Analysis *stored, const Workload *workload, const WantedCase *wanted,
                   NearestCase nearest, Lookup *lookup) {
    double calls = wanted->key.calls ? (double)wanted->key.calls : NAN;
    interpolate_own(&nearest, NAN, &lookup->own);
    note_amounts(wanted, &nearest, lookup);
    if (calls > 0 && !has_start_up(&lookup->own.point)) {
        nearest_note(&nearest, 0, "warm calls in place of --calls, as its start-up was not stored");
        calls = NAN;
    }
    if (calls > 0 && nearest.as_kept)
        add_trip_to_start_up(&lookup->own);
    interpolate_own(&nearest, calls, &lookup->over_calls);
    Answer *answer = &lookup->answer;
    *answer = answer_at(stored, workload, nearest.curve, &lookup->own.point,
                        lookup->over_calls.point.best[MODE_HOST], calls);
    if (nearest.as_kept)
        answer_judge_kept(answer);
    answer->is_stored = true;
    answer->threads = nearest.threads;
    answer->differs = nearest.differs;
    note_interpolation(&lookup->own, answer);
    find_siblings(stored, &nearest, lookup);
}
