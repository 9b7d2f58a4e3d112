#include "curves.h"

#include "curve_names.h"
#include "nearby_noise.h"
#include "support/macros.h"
#include "support/memory.h"
#include "tuned.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

enum { MAX_CURVES = 1000 };

static Curve curve_of(const Timing *timing) {
    const char *axis = timing_axis(timing);
    Curve curve = {
        key_of_sweep(&timing->key, axis), .axis = axis,   .unit = axis, .suite = timing->suite,
        .traits = timing->traits,         .first_s = NAN, .last_s = NAN};
    const char *unit = same(axis, "size") ? timing->size_unit : timing->axis_unit;
    if (*unit)
        curve.unit = unit;
    return curve;
}

int curves_compare(const void *left, const void *right) {
    const Curve *a = left, *b = right;
    return FIRST_ORDER(key_compare_problems(&a->key, &b->key), strcmp(a->axis, b->axis));
}

/* The array has one spare element, which holds the candidate during the lookup. */
static Curve *find_curve(Curves *curves, void **tree, const Timing *timing) {
    Curve *next = &curves->curves[curves->curve_count];
    *next = curve_of(timing);
    Curve **found = (Curve **)tsearch(next, tree, curves_compare);
    if (found && *found == next)
        curves->curve_count++;
    return found ? *found : NULL;
}

/* Most rows belong to the same curve as the one before, and are spared the lookup. */
static bool continues(const Timing *before, const Timing *timing) {
    return same(before->axis, timing->axis) && key_same_but_size(&before->key, &timing->key) &&
           (before->key.size == timing->key.size || same(timing->axis, "size"));
}

static bool place_row(Curves *curves, void **tree, const CurveRow *before, CurveRow *row,
                      Error *error) {
    Curve *curve = before && continues(before->timing, row->timing)
                       ? before->curve
                       : find_curve(curves, tree, row->timing);
    if (!curve)
        return FAIL_MEMORY(error);
    row->curve = curve;
    row->position = key_position(&row->timing->key, curve->axis);
    curve->row_count++;
    curve->first_s = fmin(curve->first_s, row->timing->at_s);
    curve->last_s = fmax(curve->last_s, row->timing->at_s);
    return curves->curve_count <= MAX_CURVES ||
           FAIL(error, EXIT_USAGE, "the results hold more than the limit of %d sweeps", MAX_CURVES);
}

static int compare_cases(const CurveRow *a, const CurveRow *b) {
    int order = FIRST_ORDER(ORDER(a->curve, b->curve), ORDER(a->position, b->position));
    return order ? order : key_compare_methods(&a->timing->key, &b->timing->key);
}

static int compare_rows(const void *left, const void *right) {
    const CurveRow *a = left, *b = right;
    int order = compare_cases(a, b);
    return order ? order : ORDER(a->timing->round, b->timing->round);
}

static void set_mean(Result *result, Noise similar) {
    result->mean = result->warm = quiet_log_mean(&result->quiet, similar);
    result->mean = result_over_calls(result, (double)result->timing->key.calls);
    result->time_s = log_mean_interval(result->mean);
}

/* The first release stored no `at_s`. It gave every case a few rounds far apart, so each of those
 * has a period of its own. */
static size_t period_of(const CurveRow *row, size_t earlier_rounds) {
    if (isnan(row->timing->at_s))
        return earlier_rounds % PERIODS;
    double share =
        (row->timing->at_s - row->curve->first_s) / (row->curve->last_s - row->curve->first_s);
    return share > 0 ? (size_t)fmin(share * PERIODS, PERIODS - 1) : 0;
}

/* Drift is slow, but disturbances are mostly brief: on shared hosts, those of rounds a third of a
 * second apart were unrelated. */
static size_t count_occasions(const CurveRow *rows, size_t count) {
    static const double apart_s = 1;
    size_t occasions = 0;
    double last_s = -INFINITY;
    for (const CurveRow *row = rows; row < rows + count; row++)
        if (row->timing->status == STATUS_OK && fabs(row->timing->at_s - last_s) >= apart_s) {
            last_s = row->timing->at_s;
            occasions++;
        }
    return occasions;
}

/* A case has no result if it ever gave a wrong answer, or if its first round has been deleted. */
static bool merge_rounds(const CurveRow *rows, size_t count, Result *result) {
    Interval rounds[MAX_ROUNDS];
    size_t periods[MAX_ROUNDS];
    *result = (Result){.fastest_s = INFINITY};
    for (size_t i = 0; i < count; i++) {
        const Timing *timing = rows[i].timing;
        if (timing->status == STATUS_WRONG)
            return false;
        if (timing->status != STATUS_OK || result->rounds == MAX_ROUNDS)
            continue;
        if (result->rounds == 0)
            result->timing = timing;
        result->last_s = timing->at_s;
        result->fastest_s = fmin(result->fastest_s, timing->median_s);
        periods[result->rounds] = period_of(&rows[i], result->rounds);
        rounds[result->rounds++] = (Interval){timing->median_s, timing->low_s, timing->high_s};
    }
    if (result->rounds == 0 || rows->timing->round > 0)
        return false;
    result->quiet = quiet_rounds_of(rounds, periods, result->rounds);
    result->quiet.occasions = count_occasions(rows, count);
    result->warm_s = exp(result->quiet.own.log_mean);
    return true;
}

static void fill_points(Curves *curves, const CurveRow *rows, size_t count) {
    Point *point = NULL, *next_point = curves->points;
    Result *result = curves->results;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_cases(&rows[first], &rows[end]) == 0)
            end++;
        if (!merge_rounds(rows + first, end - first, result))
            continue;
        Curve *curve = rows[first].curve;
        if (curve->point_count == 0)
            curve->points = next_point;
        if (!point || curve->point_count == 0 || point->position != rows[first].position) {
            point = next_point++;
            *point = (Point){.position = rows[first].position, .results = result};
            curve->point_count++;
        }
        if (result_is_better(result, point->best[result->timing->key.mode]))
            point->best[result->timing->key.mode] = result;
        point->result_count++;
        result++;
    }
}

static void fill_speedups(Curves *curves, const Curve *curve) {
    FOR_EACH_POINT (seen, curve) {
        Point *point = &curves->points[seen - curves->points];
        Result *results = &curves->results[point->results - curves->results];
        for (Result *result = results; result < results + point->result_count; result++) {
            Mode mode = result->timing->key.mode;
            set_mean(result,
                     result == point->best[mode] ? nearby_noise(curve, point, mode) : (Noise){0});
        }
        FOR_EACH_MODE (mode, ANY_MODE)
            point->speedup[mode] = result_ratio(point->best[MODE_HOST], point->best[mode]);
    }
    if (curve->point_count > 0)
        tuned_fill(&curves->points[curve->points - curves->points], curve->point_count);
}

static void link_situations(Curve *curve, void *const *tree) {
    Curve sought = *curve;
    for (Situation situation = 0; situation < SITUATION_COUNT; situation++) {
        sought.key.situation = situation;
        Curve *const *found = (Curve *const *)tfind(&sought, tree, curves_compare);
        if (!found && situation == SITUATION_HOT)
            return;
        curve->situations[situation] = found ? *found : NULL;
    }
}

bool curves_build(const Timing *timings, size_t count, Curves *curves, Error *error) {
    CurveRow *rows = calloc(count + 1, sizeof *rows);
    void *tree = NULL;
    size_t max_curves = count < MAX_CURVES ? count : MAX_CURVES;
    *curves =
        (Curves){malloc((max_curves + 1) * sizeof(Curve)), 0, malloc((count + 1) * sizeof(Point)),
                 malloc((count + 1) * sizeof(Result)), rows};
    bool built =
        (rows && curves->curves && curves->points && curves->results) || FAIL_MEMORY(error);
    for (size_t i = 0; i < count && built; i++) {
        rows[i].timing = &timings[i];
        built = place_row(curves, &tree, i > 0 ? &rows[i - 1] : NULL, &rows[i], error);
    }

    if (built) {
        qsort(rows, count, sizeof *rows, compare_rows);
        fill_points(curves, rows, count);
        curves_name(curves->curves, curves->curve_count);
        for (Curve *curve = curves->curves; curve < curves->curves + curves->curve_count; curve++) {
            curve->rows = rows;
            rows += curve->row_count;
            fill_speedups(curves, curve);
            link_situations(curve, &tree);
            FOR_EACH_SLOT (mode, ON_GPU)
                curve->crossings[mode] = crossing_find(curve, mode, 1, 0);
        }
    } else {
        curves_free(curves);
    }
    tdestroy(tree, memory_free_nothing);
    return built;
}

void curves_free(Curves *curves) {
    free(curves->curves);
    free(curves->points);
    free(curves->results);
    free(curves->rows);
    *curves = (Curves){0};
}

static bool matches(const Curve *curve, CurveFilter filter) {
    const CaseKey *key = &curve->key;
    unsigned traits = filter.traits | TRAIT_OWN_SWEEP;
    return (curve->traits & traits) == traits && key->keep == KEEP_NONE && key->calls == 0 &&
           key->situation == SITUATION_HOT &&
           (!filter.workload ||
            (curve->suite != SUITE_PLUG_IN && same(key->workload, filter.workload))) &&
           (!filter.dtype || key->dtype == filter.dtype) &&
           (!filter.option || same(key_option(key, filter.option).text, filter.value));
}

const Curve *curves_find(const Curves *curves, CurveFilter filter) {
    for (size_t i = 0; i < curves->curve_count; i++)
        if (curves->curves[i].point_count > 0 && matches(&curves->curves[i], filter))
            return &curves->curves[i];
    return NULL;
}
