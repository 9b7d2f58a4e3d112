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

/* Two independent errors. They cannot overflow, which hypot takes much longer to allow for. */
static double combined(double a, double b) {
    return sqrt(a * a + b * b);
}

/* Welch's degrees of freedom, as the two sides' variances differ. */
LogMean log_mean_ratio(LogMean numerator, LogMean denominator) {
    double variance = numerator.variance + denominator.variance;
    double weights = pow(numerator.variance, 2) / numerator.freedom +
                     pow(denominator.variance, 2) / denominator.freedom;
    return (LogMean){numerator.log_mean - denominator.log_mean, variance,
                     weights > 0 ? variance * variance / weights : INFINITY,
                     combined(numerator.below, denominator.above),
                     combined(numerator.above, denominator.below)};
}

/* Each part's variance counts by its share of the sum. */
LogMean log_mean_plus_once(LogMean estimate, double amount) {
    double sum = exp(estimate.log_mean) + amount, share = amount / sum;
    estimate.variance *= (1 - share) * (1 - share);
    estimate.below *= 1 - share;
    estimate.above *= 1 - share;
    LogMean once = {.variance = pow(share * log(1.5) / 1.96, 2), .freedom = INFINITY};
    LogMean mixed = log_mean_ratio(estimate, once);
    mixed.log_mean = log(sum);
    return mixed;
}

Interval log_mean_interval(LogMean estimate) {
    double half_width = combined(student(estimate.freedom) * sqrt(estimate.variance), RESOLUTION);
    return (Interval){exp(estimate.log_mean),
                      exp(estimate.log_mean - combined(half_width, estimate.below)),
                      exp(estimate.log_mean + combined(half_width, estimate.above))};
}

/* Wallace's bound turns Student's t into a normal deviate, and errs towards a larger chance. */
double log_mean_chance_above(LogMean estimate, double level) {
    double excess = estimate.log_mean - estimate.below - log(level),
           freedom = fmin(estimate.freedom, 1e6);
    if (!(excess > 0))
        return 1;
    double deviate = sqrt((freedom - 0.5) * log1p(excess * excess / estimate.variance / freedom));
    return erfc(deviate / sqrt(2)) / 2;
}
