#include "slowdown.h"

#include <math.h>

/* The chance of a false alarm in a whole comparison. The docs promise 5%, and the other half allows
 * for noise with long tails. */
static const double false_alarm = 0.025;
/* What lasts through one run, such as where its memory lies, can move a time by this much. */
static const double min_change = 1.05;
/* Another program can slow a round or two by this much. */
static const double worst_disturbance = 3;
enum { TRUSTED_ROUNDS = 3 };
/* All of a run's cases drift together, so their shift must be larger than a single case's. */
static const double min_shift = 1.1;

/* How much one round scatters in this mode, over the whole sweep of both runs. */
static LogMean pooled_scatter(const Curve *const curves[2], Mode mode) {
    Noise noise = {0};
    for (size_t run = 0; run < 2; run++)
        FOR_EACH_POINT (point, curves[run])
            if (point->best[mode])
                noise_add(&noise, point->best[mode]->quiet.noise);
    if (noise.freedom == 0)
        return (LogMean){.freedom = INFINITY};
    return (LogMean){.variance = noise.squares / noise.freedom, .freedom = noise.freedom};
}

SweepPair sweep_pair(const Curve *curve, const Curve *other, Mode mode) {
    return (SweepPair){curve, other, mode, pooled_scatter((const Curve *[]){curve, other}, mode)};
}

/* Among hundreds of cases, some have rounds that agree by luck. So a case's variance is at least
 * that of its sweep. */
static double variance_of(const SweepPair *pair, const Result *result) {
    return fmax(result->mean.variance,
                pair->scatter.variance / (double)result->quiet.quiet_periods);
}

/* A disturbance can only slow a round, so a true slowdown must show in the fastest round too. */
static double chance_of_slowdown(const SweepPair *pair, const Point *point, double level) {
    const Result *result = point->best[pair->mode],
                 *other = curve_best(pair->other, point->position, pair->mode);
    if (!result || !other)
        return 1;
    LogMean ratio = {
        log(fmin(result->time_s.value / other->time_s.value, result->fastest_s / other->warm_s)),
        variance_of(pair, result) + variance_of(pair, other), pair->scatter.freedom,
        hypot(result->mean.below, other->mean.above), 0};
    return log_mean_chance_above(ratio, level);
}

static bool neighbour_is_slower(const SweepPair *pair, const Point *point, ptrdiff_t step) {
    const Point *points = pair->curve->points;
    for (ptrdiff_t i = point - points + step; i >= 0 && (size_t)i < pair->curve->point_count;
         i += step)
        if (points[i].best[pair->mode] && curve_best(pair->other, points[i].position, pair->mode))
            return chance_of_slowdown(pair, &points[i], min_change) <= false_alarm;
    return false;
}

bool sweep_is_slower(const SweepPair *pair, size_t position, size_t tests) {
    const Point *point = curve_at(pair->curve, position);
    const Result *result = point->best[pair->mode];
    /* A round that no other comes near may be only the least disturbed. */
    size_t rounds = result->quiet.noise.freedom > 0 ? result->rounds : 1;
    /* A neighbouring size confirms a slowdown only after a second round. First rounds are taken at
     * the same moment, so one disturbance can slow them all. */
    bool confirmed =
        rounds >= TRUSTED_ROUNDS || (rounds > 1 && (neighbour_is_slower(pair, point, -1) ||
                                                    neighbour_is_slower(pair, point, 1)));
    return chance_of_slowdown(pair, point, confirmed ? min_change : worst_disturbance) <=
           false_alarm / (double)tests;
}

int shift_direction(double ratio) {
    return (ratio > min_shift) - (ratio < 1 / min_shift);
}

/* A sign test at three and a half standard deviations, which chance passes once in 4,000 tries. */
int shift_judge(Shift shift) {
    double needed = ((double)shift.cases + 3.5 * sqrt((double)shift.cases)) / 2;
    return ((double)shift.slower > needed) - ((double)shift.faster > needed);
}
