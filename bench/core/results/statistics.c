#include "statistics.h"

#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return ORDER(a, b);
}

/* How many values can be cut from each end: the number below the median is binomial. The chance
 * is kept as a logarithm, since the first ones of a thousand values are too small for a double. */
static size_t trimmable_values(size_t count) {
    double log_chance = (double)count * log(0.5), tail = exp(log_chance);
    size_t trimmable = 0;
    for (; trimmable < count / 2; trimmable++) {
        log_chance += log((double)(count - trimmable) / (double)(trimmable + 1));
        tail += exp(log_chance);
        if (tail > 0.025)
            break;
    }
    return trimmable;
}

Interval median_interval(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    size_t trimmable = trimmable_values(count);
    return (Interval){(values[(count - 1) / 2] + values[count / 2]) / 2, values[trimmable],
                      values[count - 1 - trimmable]};
}

/* The 97.5th percentile of Student's t. Between whole degrees of freedom, the line drawn through
 * the table lies above the curve, which errs on the wide side. */
static double student(double freedom) {
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    if (freedom >= 8)
        return 1.96 + 2.373 / freedom + 3.2 / (freedom * freedom);
    double above_one = fmax(freedom, 1) - 1, fraction = above_one - floor(above_one);
    return table[(size_t)above_one] * (1 - fraction) + table[(size_t)above_one + 1] * fraction;
}

/* How many values are trimmed at each end. */
static size_t cut_of(size_t count) {
    return count >= 6 ? count / 5 : 0;
}

LogMean log_mean_from_rounds(const Interval *rounds, size_t count) {
    if (count == 1) {
        double spread = fmax(log(rounds->high / rounds->value), log(rounds->value / rounds->low));
        return (LogMean){log(rounds->value), isfinite(spread) ? pow(spread / 1.96, 2) : 0,
                         INFINITY};
    }
    double logs[MAX_ROUNDS] = {0};
    for (size_t i = 0; i < count; i++)
        logs[i] = log(rounds[i].value);
    qsort(logs, count, sizeof *logs, compare_doubles);
    /* Yuen's method: the trimmed mean, and the winsorized variance. */
    size_t cut = cut_of(count);
    double kept = (double)(count - 2 * cut), mean = 0, winsorized_mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        mean += i >= cut && i < count - cut ? logs[i] / kept : 0;
        logs[i] = fmin(fmax(logs[i], logs[cut]), logs[count - 1 - cut]);
        winsorized_mean += logs[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(logs[i] - winsorized_mean, 2);
    return (LogMean){mean, squares / (kept * (kept - 1)), kept - 1};
}

/* The mean of each batch's logarithms, or NaN if it has no rounds. */
static void find_batch_means(const Interval *rounds, const size_t *batches, size_t count,
                             double means[BATCHES]) {
    for (size_t batch = 0; batch < BATCHES; batch++) {
        Interval members[MAX_ROUNDS];
        size_t size = 0;
        for (size_t i = 0; i < count; i++)
            if (batches[i] == batch)
                members[size++] = rounds[i];
        means[batch] = size > 0 ? log_mean_from_rounds(members, size).log_mean : NAN;
    }
}

/* Turns the batches' means into deviations from their mean, with a norm of 1. The extremes are
 * winsorized, as they are for the variance. */
static void normalize_deviations(double deviations[BATCHES]) {
    double sorted[BATCHES], mean = 0, squares = 0;
    size_t filled = 0;
    for (size_t batch = 0; batch < BATCHES; batch++)
        if (!isnan(deviations[batch]))
            sorted[filled++] = deviations[batch];
    qsort(sorted, filled, sizeof *sorted, compare_doubles);
    for (double *deviation = deviations; deviation < deviations + BATCHES; deviation++) {
        if (isnan(*deviation))
            continue;
        *deviation =
            fmin(fmax(*deviation, sorted[cut_of(filled)]), sorted[filled - 1 - cut_of(filled)]);
        mean += *deviation / (double)filled;
    }
    for (double *deviation = deviations; deviation < deviations + BATCHES; deviation++) {
        *deviation = isnan(*deviation) ? 0 : *deviation - mean;
        squares += *deviation * *deviation;
    }
    for (double *deviation = deviations; deviation < deviations + BATCHES && squares > 0;
         deviation++)
        *deviation /= sqrt(squares);
}

/* A few batches say too little of their own scatter, so that of the rounds stands in for it. */
LogMean log_mean_from_batches(const Interval *rounds, const size_t *batches, size_t count,
                              Drift *drift) {
    enum { FEW = 3 };
    Interval means[BATCHES];
    find_batch_means(rounds, batches, count, drift->deviations);
    drift->batches = 0;
    for (size_t batch = 0; batch < BATCHES; batch++)
        if (!isnan(drift->deviations[batch]))
            means[drift->batches++].value = exp(drift->deviations[batch]);
    normalize_deviations(drift->deviations);
    if (drift->batches > FEW)
        return log_mean_from_rounds(means, drift->batches);
    LogMean estimate = log_mean_from_rounds(rounds, count);
    estimate.variance *= (double)count / (double)drift->batches;
    return estimate;
}

/* Welch's degrees of freedom, as the two sides' variances differ. */
LogMean log_mean_ratio(LogMean numerator, LogMean denominator) {
    double variance = numerator.variance + denominator.variance;
    double weights = pow(numerator.variance, 2) / numerator.freedom +
                     pow(denominator.variance, 2) / denominator.freedom;
    return (LogMean){numerator.log_mean - denominator.log_mean, variance,
                     weights > 0 ? variance * variance / weights : INFINITY};
}

/* Each part's variance counts by its share of the sum. */
LogMean log_mean_plus_once(LogMean estimate, double amount) {
    double sum = exp(estimate.log_mean) + amount, share = amount / sum;
    estimate.variance *= (1 - share) * (1 - share);
    LogMean mixed =
        log_mean_ratio(estimate, (LogMean){0, pow(share * log(1.5) / 1.96, 2), INFINITY});
    mixed.log_mean = log(sum);
    return mixed;
}

Interval log_mean_interval(LogMean estimate) {
    double half_width = hypot(student(estimate.freedom) * sqrt(estimate.variance), RESOLUTION);
    return (Interval){exp(estimate.log_mean), exp(estimate.log_mean - half_width),
                      exp(estimate.log_mean + half_width)};
}

/* Wallace's bound turns Student's t into a normal deviate, and errs towards a larger chance. */
double log_mean_chance_above(LogMean estimate, double level) {
    double excess = estimate.log_mean - log(level), freedom = fmin(estimate.freedom, 1e6);
    if (!(excess > 0))
        return 1;
    double deviate = sqrt((freedom - 0.5) * log1p(excess * excess / estimate.variance / freedom));
    return erfc(deviate / sqrt(2)) / 2;
}
