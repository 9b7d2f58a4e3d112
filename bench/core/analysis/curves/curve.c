#include "curve.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

const Point *curve_last(const Curve *curve, Mode mode) {
    for (size_t i = curve ? curve->point_count : 0; i-- > 0;)
        if (curve->points[i].best[MODE_HOST] && curve->points[i].best[mode])
            return &curve->points[i];
    return NULL;
}

static int compare_position(const void *position, const void *point) {
    return ORDER(*(const size_t *)position, ((const Point *)point)->position);
}

const Point *curve_at(const Curve *curve, size_t position) {
    if (!curve || curve->point_count == 0)
        return NULL;
    return bsearch(&position, curve->points, curve->point_count, sizeof(Point), compare_position);
}

const Result *curve_best(const Curve *curve, size_t position, Mode mode) {
    const Point *point = curve_at(curve, position);
    return point ? point->best[mode] : NULL;
}

/* The minimum of many noisy times is biased low. So the first round's leaders are measured again,
 * and a result with at least twice the rounds of another wins, unless that one is faster by more
 * than quiet rounds scatter. */
bool result_is_better(const Result *a, const Result *b) {
    if (!b)
        return true;
    bool is_close = fmax(a->warm_s, b->warm_s) < QUIET_FACTOR * fmin(a->warm_s, b->warm_s);
    if (is_close && (a->rounds >= 2 * b->rounds || b->rounds >= 2 * a->rounds))
        return a->rounds > b->rounds;
    return a->warm_s < b->warm_s;
}

const Result *point_find(const Point *point, Mode mode, Rung rung, size_t threads) {
    const Result *best = NULL;
    for (size_t i = 0; point && i < point->result_count; i++) {
        const Timing *timing = point->results[i].timing;
        if (timing->key.mode == mode && (rung == RUNG_ANY || timing->rung == rung) &&
            (threads == 0 || timing->key.threads == threads) &&
            result_is_better(&point->results[i], best))
            best = &point->results[i];
    }
    return best;
}

bool position_is_on_grid(size_t position, size_t first, size_t growth) {
    while (growth > 1 && position > first && position % growth == 0)
        position /= growth;
    return position == first;
}

bool point_is_surveyed(const Point *point) {
    bool power_of_two = (point->position & (point->position - 1)) == 0;
    return power_of_two && point->best[MODE_HOST] && point->best[MODE_PAGEABLE] &&
           point->best[MODE_RESIDENT];
}

double cost_per_call_s(double once_s, double calls) {
    return calls > 0 ? once_s / calls : 0;
}

LogMean result_over_calls(const Result *result, double calls) {
    double share_s = cost_per_call_s(result->timing->once_s, calls);
    return share_s > 0 && isfinite(share_s) ? log_mean_plus_once(result->mean, share_s)
                                            : result->mean;
}

Interval result_ratio(const Result *numerator, const Result *denominator) {
    if (!numerator || !denominator)
        return (Interval){NAN, NAN, NAN};
    return log_mean_interval(log_mean_ratio(numerator->mean, denominator->mean));
}
