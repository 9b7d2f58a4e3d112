#include "pooled_variance.h"

#include <math.h>

enum { EACH_SIDE = 3, MAX_DISTANCE = 64 };

typedef struct {
    double squares, freedom;
} Pool;

static void add(Pool *pool, const Result *result) {
    double freedom = fmin((double)result->rounds, BATCHES) - 1;
    pool->squares += result->scatter * freedom;
    pool->freedom += freedom;
}

/* One thread scatters far less than a team, which waits for its slowest, so the two are not
 * pooled. */
static bool is_alike(const Result *a, const Result *b) {
    return (a->timing->key.threads == 1) == (b->timing->key.threads == 1);
}

static void add_side(Pool *pool, const Curve *curve, const Point *point, Mode mode,
                     ptrdiff_t step) {
    ptrdiff_t index = point - curve->points + step;
    for (size_t found = 0, seen = 0; found < EACH_SIDE && seen < MAX_DISTANCE;
         seen++, index += step) {
        if (index < 0 || (size_t)index == curve->point_count)
            return;
        const Result *other = curve->points[index].best[mode];
        if (other && other->rounds > 1 && is_alike(other, point->best[mode])) {
            add(pool, other);
            found++;
        }
    }
}

/* Rounds that agree by luck are common among hundreds of cases, so the larger scatter counts. */
LogMean pooled_log_mean(const Curve *curve, const Point *point, Mode mode) {
    const Result *result = point->best[mode];
    LogMean own = result->warm;
    Pool pool = {0};
    add_side(&pool, curve, point, mode, -1);
    add_side(&pool, curve, point, mode, 1);
    if (result->rounds >= BATCHES || pool.freedom == 0)
        return own;
    add(&pool, result);
    double pooled = pool.squares / pool.freedom / (double)result->drift.batches;
    return (LogMean){own.log_mean, fmax(own.variance, pooled), pool.freedom};
}
