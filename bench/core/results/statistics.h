#ifndef RESULTS_STATISTICS_H
#define RESULTS_STATISTICS_H

#include <stddef.h>

/* A value with its 95% interval. */
typedef struct {
    double value, low, high;
} Interval;

enum { MAX_SAMPLES = 24 };

typedef struct {
    size_t count;
    double seconds[MAX_SAMPLES];
} Samples;

/* The median, between the order statistics that hold the true median with at least 95%
 * probability, whatever the distribution. Under six values, those are the extremes. Sorts them. */
Interval median_interval(double *values, size_t count);

/* A positive quantity, as the mean of its logarithm and the uncertainty of that mean. */
typedef struct {
    double log_mean, variance, freedom;
    double below, above; /* how far off it may be in one direction, for causes other than scatter */
} LogMean;

LogMean log_mean_ratio(LogMean numerator, LogMean denominator);
/* Adds an amount that was seen only once, and is trusted to within a factor of 1.5. */
LogMean log_mean_plus_once(LogMean estimate, double amount);
/* Student's interval, and never narrower than RESOLUTION either way. */
Interval log_mean_interval(LogMean estimate);
/* The chance of an estimate so far above `level` if the truth is no more than that. */
double log_mean_chance_above(LogMean estimate, double level);

/* What stays the same through one process, such as where its code landed in memory, cannot show
 * in its rounds. Differences smaller than this share are therefore never called significant. */
#define RESOLUTION 0.02

#endif
