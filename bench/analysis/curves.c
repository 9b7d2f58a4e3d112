#include "curves.h"

#include "crossing.h"
#include "support/settings.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CURVES = 1000 };

typedef struct {
    size_t curve, position;
    const Timing *timing;
} Entry;

/* Along an axis other than the size, the size is one of the things that stay fixed. */
static Curve curve_of(const Timing *timing, size_t *position) {
    Curve curve = {.workload = timing->workload, .axis = "size", .unit = timing->size_unit};
    Settings settings = {0};
    settings_read(&settings, timing->params);
    const char *value = settings_get(&settings, timing->axis);
    *position = value ? (size_t)strtoull(value, NULL, 10) : 0;
    if (*position == 0) {
        *position = timing->size;
        curve.unit = curve.unit[0] ? curve.unit : "size";
        APPEND(curve.params, "%s", timing->params);
        return curve;
    }
    curve.axis = curve.unit = timing->axis;
    for (size_t i = 0; i < settings.count; i++)
        if (!same(settings.names[i], timing->axis))
            APPEND(curve.params, "%s=%s ", settings.names[i], settings.values[i]);
    APPEND(curve.params, "size=%zu", timing->size);
    return curve;
}

size_t curve_position_of(const Timing *timing) {
    size_t position = 0;
    curve_of(timing, &position);
    return position;
}

Estimate result_over_calls(const Result *result, double calls) {
    double share_s = result->timing->once_s / calls;
    return share_s > 0 && isfinite(share_s) ? estimate_plus_once(result->estimate, share_s)
                                            : result->estimate;
}

double timing_calls_in(const char *params) {
    double calls = strtod(setting_in(params, "calls").text, NULL);
    return calls >= 1 ? calls : NAN;
}

static bool place_entry(Curves *curves, Entry *entry) {
    Curve curve = curve_of(entry->timing, &entry->position);
    for (entry->curve = 0; entry->curve < curves->curve_count; entry->curve++) {
        const Curve *known = &curves->curves[entry->curve];
        if (same(known->workload, curve.workload) && same(known->params, curve.params) &&
            same(known->axis, curve.axis))
            return true;
    }
    if (curves->curve_count == MOST_CURVES)
        return false;
    curves->curves[curves->curve_count++] = curve;
    return true;
}

static int compare_sizes(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int compare_cases(const Entry *a, const Entry *b) {
    int order = compare_sizes(a->curve, b->curve);
    order = order ? order : compare_sizes(a->position, b->position);
    order = order ? order : compare_sizes(a->timing->mode, b->timing->mode);
    order = order ? order : strcmp(a->timing->variant, b->timing->variant);
    return order ? order : compare_sizes(a->timing->threads, b->timing->threads);
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int order = compare_cases(a, b);
    return order ? order : compare_sizes(a->timing->round, b->timing->round);
}

/* A case has no result if it ever gave a wrong answer, or if its first visit has been deleted. */
static bool merge_visits(const Entry *visits, size_t count, Result *result) {
    Interval rounds[MOST_ROUNDS];
    *result = (Result){0};
    for (size_t i = 0; i < count; i++) {
        const Timing *timing = visits[i].timing;
        if (timing->status == STATUS_WRONG)
            return false;
        if (timing->status != STATUS_OK || result->rounds == MOST_ROUNDS)
            continue;
        result->timing = result->timing ? result->timing : timing;
        rounds[result->rounds++] = (Interval){timing->median_s, timing->low_s, timing->high_s};
    }
    if (result->rounds == 0 || visits->timing->round > 0)
        return false;
    result->estimate = estimate_from_rounds(rounds, result->rounds);
    result->warm_s = exp(result->estimate.log_mean);
    result->estimate = result_over_calls(result, timing_calls_in(result->timing->params));
    result->time_s = estimate_interval(result->estimate);
    return true;
}

/* The least of many noisy times is too low. So the leaders of the first round are measured again,
 * and a case competes only with those that have about as many rounds. */
static bool is_better(const Result *a, const Result *b) {
    if (!b || a->rounds >= 2 * b->rounds || b->rounds >= 2 * a->rounds)
        return !b || a->rounds > b->rounds;
    return a->warm_s < b->warm_s;
}

const Result *point_find(const Point *point, Mode mode, const char *variant, size_t threads) {
    const Result *best = NULL;
    for (size_t i = 0; point && i < point->result_count; i++) {
        const Timing *timing = point->results[i].timing;
        if (timing->mode == mode && (!variant || same(timing->variant, variant)) &&
            (threads == 0 || timing->threads == threads) && is_better(&point->results[i], best))
            best = &point->results[i];
    }
    return best;
}

Interval result_ratio(const Result *numerator, const Result *denominator) {
    if (!numerator || !denominator)
        return (Interval){NAN, NAN, NAN};
    return estimate_interval(estimate_ratio(numerator->estimate, denominator->estimate));
}

static void fill_points(Curves *curves, const Entry *entries, size_t count) {
    Point *point = NULL;
    Result *result = curves->results;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_cases(&entries[first], &entries[end]) == 0)
            end++;
        if (!merge_visits(entries + first, end - first, result))
            continue;
        Curve *curve = &curves->curves[entries[first].curve];
        if (!point || curve->point_count == 0 || point->position != entries[first].position) {
            point = point ? point + 1 : curves->points;
            *point = (Point){.position = entries[first].position, .results = result};
            curve->points = curve->point_count++ ? curve->points : point;
        }
        point->result_count++;
        result++;
        for (Mode mode = MODE_HOST; mode < MODE_COUNT; mode++) {
            point->best[mode] = point_find(point, mode, NULL, 0);
            point->speedup[mode] = result_ratio(point->best[MODE_HOST], point->best[mode]);
        }
    }
}

bool curves_build(const Timing *timings, size_t count, Curves *curves, Error *error) {
    Entry *entries = calloc(count + 1, sizeof *entries);
    *curves = (Curves){calloc(MOST_CURVES, sizeof(Curve)), 0, calloc(count + 1, sizeof(Point)),
                       calloc(count + 1, sizeof(Result))};
    bool built =
        (entries && curves->curves && curves->points && curves->results) || FAIL_MEMORY(error);
    for (size_t i = 0; i < count && built; i++) {
        entries[i].timing = &timings[i];
        built = place_entry(curves, &entries[i]) ||
                FAIL(error, EXIT_USAGE, "the results hold more than the limit of %d sweeps",
                     MOST_CURVES);
    }
    if (built) {
        qsort(entries, count, sizeof *entries, compare_entries);
        fill_points(curves, entries, count);
        for (Curve *curve = curves->curves; curve < curves->curves + curves->curve_count; curve++)
            for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++)
                curve->crossings[mode] = crossing_find(curve, mode, 1, 0);
    } else {
        curves_free(curves);
    }
    free(entries);
    return built;
}

void curves_free(Curves *curves) {
    free(curves->curves);
    free(curves->points);
    free(curves->results);
    *curves = (Curves){0};
}

static bool is_usual(const Curve *curve) {
    bool own_axis =
        same(curve->axis, "size") || same(curve->axis, "fmas") || same(curve->axis, "paths");
    return own_axis && !strstr(curve->params, " keep=") && !strstr(curve->params, " calls=") &&
           !strstr(curve->params, " n=");
}

const Curve *curves_find(const Curves *curves, const char *workload, const char *setting) {
    for (const Curve *curve = curves->curves; curve < curves->curves + curves->curve_count; curve++)
        if (same(curve->workload, workload) && strstr(curve->params, setting) &&
            curve->point_count && is_usual(curve))
            return curve;
    return NULL;
}

const Point *curve_last(const Curve *curve, Mode mode) {
    for (size_t i = curve ? curve->point_count : 0; i-- > 0;)
        if (curve->points[i].best[MODE_HOST] && curve->points[i].best[mode])
            return &curve->points[i];
    return NULL;
}

const Point *curve_at(const Curve *curve, size_t position) {
    for (size_t i = 0; curve && i < curve->point_count; i++)
        if (curve->points[i].position == position)
            return &curve->points[i];
    return NULL;
}
