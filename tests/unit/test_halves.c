/* On real runs, the earlier rounds of a case must agree with its later ones, within their
 * intervals. The arguments are results folders. */
#include "core/analysis/analysis.h"
#include "expect.h"
#include "setting_up.h"

enum { MIN_ROUNDS = 8 };

/* Each case's first `cut` rounds, or for 0 its first half; or else the rest. */
typedef struct {
    Timing *timings;
    Curves curves;
} Part;

static Part part_of(const Analysis *whole, size_t cut, bool earlier) {
    Timing *timings = calloc(whole->results.counts[TABLE_TIMINGS], sizeof(Timing));
    size_t count = 0;
    need(timings);
    FOR_EACH_CURVE (curve, whole) {
        size_t round = 0;
        for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++) {
            const Result *best = curve_best(curve, row->position, row->timing->key.mode);
            if (!best || key_compare_methods(&best->timing->key, &row->timing->key) != 0)
                continue;
            round = row->timing == best->timing ? 0 : round + 1;
            size_t first_later = cut ? cut : (best->rounds + 1) / 2;
            if ((round < first_later) != earlier)
                continue;
            timings[count] = *row->timing;
            timings[count++].round = earlier ? round : round - first_later;
        }
    }
    Curves curves;
    need(curves_build(timings, count, &curves, &error));
    return (Part){timings, curves};
}

static const Result *result_in(const Part *part, const Curve *curve, size_t position, Mode mode) {
    for (size_t i = 0; i < part->curves.curve_count; i++)
        if (curves_compare(&part->curves.curves[i], curve) == 0)
            return curve_best(&part->curves.curves[i], position, mode);
    return NULL;
}

static void compare_parts(const Analysis *whole, size_t cut) {
    Part parts[2] = {part_of(whole, cut, true), part_of(whole, cut, false)};
    double *gaps = calloc(whole->results.counts[TABLE_TIMINGS], sizeof *gaps);
    size_t cases = 0, agreeing = 0;
    need(gaps);
    FOR_EACH_CURVE (curve, whole) {
        FOR_EACH_POINT (point, curve) {
            FOR_EACH_MODE (mode, ANY_MODE) {
                if (!point->best[mode] || point->best[mode]->rounds < MIN_ROUNDS)
                    continue;
                Interval ratio = result_ratio(result_in(&parts[0], curve, point->position, mode),
                                              result_in(&parts[1], curve, point->position, mode));
                agreeing += ratio.low <= 1 && 1 <= ratio.high;
                gaps[cases++] = fmax(ratio.value, 1 / ratio.value) - 1;
            }
        }
    }
    printf("%s, cut at %s: %zu of %zu cases agree (%.1f%%); the median gap is %.1f%%\n",
           whole->results.folder.text, cut ? short_string("%zu", cut).text : "half", agreeing,
           cases, 100.0 * (double)agreeing / (double)cases,
           100 * median_interval(gaps, cases).value);
    EXPECT(cases > 0 && 100 * agreeing >= 95 * cases);
    free(gaps);
    for (size_t i = 0; i < 2; i++) {
        curves_free(&parts[i].curves);
        free(parts[i].timings);
    }
}

int main(int count, char **folders) {
    for (int i = 1; i < count; i++) {
        Analysis whole;
        need(analysis_open(&whole, folders[i], &error));
        compare_parts(&whole, 0);
        compare_parts(&whole, 2);
        analysis_close(&whole);
    }
    return conclude();
}
