#include "quiet.h"

#include <math.h>

/* Where to draw the line is a choice, so the interval also reaches to the means that these give. */
static const double strict_factor = 1.1, loose_factor = 1.5;
/* A smaller chance that no round was quiet is ignored. It is below the 2.5% of one end of an
 * interval, since a bracket rests on several points. */
static const double negligible_chance = 0.01;
/* The share of the quiet rounds' variance that is drift too slow for one run to average out. */
static const double lasting_share = 0.05;
/* From this many rounds on, one that is far ahead of all others is taken for luck. */
enum { ROUNDS_TO_OUTVOTE = 8 };
/* So few periods say too little of their own scatter. */
enum { FEW_PERIODS = 3 };

void noise_add(Noise *sum, Noise more) {
    sum->squares += more.squares;
    sum->freedom += more.freedom;
    sum->repeats += more.repeats;
    sum->disturbed += more.disturbed;
    sum->delay += more.delay;
}

typedef struct {
    double count, sum, squares;
} Moments;

static void moments_add(Moments *moments, double value) {
    moments->count++;
    moments->sum += value;
    moments->squares += value * value;
}

static double mean_of(Moments moments) {
    return moments.sum / moments.count;
}

static double squares_about_mean(Moments moments) {
    return fmax(0, moments.squares - moments.sum * mean_of(moments));
}

/* The group grows from the rounds near `start` until no other is within `factor` of its mean.
 * Returns that mean. */
static double group_mean(const double *logs, size_t count, double start, double factor) {
    double mean = start, width = log(factor), limit = -INFINITY;
    while (mean + width > limit) {
        Moments group = {0};
        limit = mean + width;
        for (size_t i = 0; i < count; i++)
            if (logs[i] <= limit)
                moments_add(&group, logs[i]);
        mean = mean_of(group);
    }
    return mean;
}

/* Which rounds are quiet. All logarithms are relative to the fastest round's. */
typedef struct {
    double limit;        /* of a quiet round */
    double below, above; /* how far their mean would move with the other lines */
} QuietGroup;

static QuietGroup quiet_group(const double *logs, size_t count, size_t fastest) {
    double second = count > 1 ? INFINITY : 0;
    for (size_t i = 0; i < count; i++)
        if (i != fastest && logs[i] < second)
            second = logs[i];
    double start = count >= ROUNDS_TO_OUTVOTE ? second : 0;
    double mean = group_mean(logs, count, start, QUIET_FACTOR);
    return (QuietGroup){fmax(start, mean) + log(QUIET_FACTOR),
                        fmax(0, mean - group_mean(logs, count, 0, strict_factor)),
                        fmax(0, group_mean(logs, count, second, loose_factor) - mean)};
}

static double variance_of_one(Interval round) {
    double spread = fmax(log(round.high / round.value), log(round.value / round.low));
    return isfinite(spread) ? pow(spread / 1.96, 2) : 0;
}

QuietRounds quiet_rounds_of(const Interval *rounds, const size_t *periods, size_t count) {
    size_t fastest = 0;
    double logs[MAX_ROUNDS], slowest = 0;
    for (size_t i = 1; i < count; i++)
        fastest = rounds[i].value < rounds[fastest].value ? i : fastest;
    for (size_t i = 0; i < count; i++)
        logs[i] = log(rounds[i].value / rounds[fastest].value);
    QuietGroup group = quiet_group(logs, count, fastest);

    Moments quiet = {0}, disturbed = {0}, by_period[PERIODS] = {0}, means = {0};
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        slowest = fmax(slowest, logs[i]);
        seen |= 1U << periods[i];
        moments_add(logs[i] <= group.limit ? &quiet : &disturbed, logs[i]);
        if (logs[i] <= group.limit)
            moments_add(&by_period[periods[i]], logs[i]);
    }
    for (size_t period = 0; period < PERIODS; period++)
        if (by_period[period].count > 0)
            moments_add(&means, mean_of(by_period[period]));

    Moments independent = means.count > FEW_PERIODS ? means : quiet;
    double freedom = quiet.count > 1 ? independent.count - 1 : INFINITY;
    double variance = quiet.count > 1 ? squares_about_mean(independent) / freedom / means.count
                                      : variance_of_one(rounds[fastest]);
    return (QuietRounds){.own = {log(rounds[fastest].value) + mean_of(means), variance, freedom,
                                 group.below, group.above},
                         .noise = {squares_about_mean(quiet), quiet.count - 1, (double)count - 1,
                                   disturbed.count,
                                   disturbed.sum - disturbed.count * mean_of(means)},
                         .periods = (size_t)__builtin_popcount(seen),
                         .quiet_periods = (size_t)means.count,
                         .worst_delay = slowest - mean_of(means)};
}

LogMean quiet_log_mean(const QuietRounds *quiet, Noise similar) {
    LogMean mean = quiet->own;
    Noise noise = similar;
    noise_add(&noise, quiet->noise);
    double scatter = noise.freedom > 0 ? noise.squares / noise.freedom : 0;
    /* Rounds that agree by luck are common among hundreds of cases, so the larger scatter counts.
     */
    if (similar.freedom > 0) {
        mean.variance = fmax(mean.variance, scatter / (double)quiet->quiet_periods);
        mean.freedom = noise.freedom;
    }
    /* Neighbouring periods share some drift too, which matters most where there are few. */
    mean.variance += (lasting_share + pow((double)quiet->quiet_periods, -2)) * scatter;
    /* One sample, with nothing to compare it to, might be any of the quiet ones. */
    if (noise.repeats == 0 && mean.variance == 0)
        mean.below = mean.above = log(QUIET_FACTOR);
    /* If every round may have been disturbed, the truth may be lower by a usual delay. A case whose
     * own rounds lie that far apart has seen both levels. */
    double usual_delay = noise.disturbed > 0 ? noise.delay / noise.disturbed : 0;
    double chances = fmax((double)quiet->periods, (double)quiet->occasions);
    if (quiet->worst_delay < usual_delay &&
        pow(noise.disturbed / noise.repeats, chances) > negligible_chance)
        mean.below = fmax(mean.below, usual_delay);
    return mean;
}

LogMean log_mean_from_rounds(const Interval *rounds, size_t count) {
    size_t periods[MAX_ROUNDS];
    for (size_t i = 0; i < count; i++)
        periods[i] = i % PERIODS;
    QuietRounds quiet = quiet_rounds_of(rounds, periods, count);
    return quiet_log_mean(&quiet, (Noise){0});
}
