/* A case's time on the undisturbed machine, from its rounds. Other programs can only slow a round,
 * so the rounds fall into a quiet group and a tail of slower ones. Of 27, 26, 24, 50, 57, 42 and
 * 26 µs, four are quiet, and the time is their geometric mean. Unlike the least round, that does
 * not fall as rounds are added. */
#ifndef RESULTS_QUIET_H
#define RESULTS_QUIET_H

#include "statistics.h"

/* A round is quiet up to this factor above the mean of the quiet ones. */
#define QUIET_FACTOR 1.25

/* Rounds that lie close together share the machine's drift and its disturbances. So a sweep's time
 * is cut into periods, and only those count as independent. */
enum { MAX_ROUNDS = 256, PERIODS = 10 };

/* What rounds show of the machine's noise. These are sums, so that cases can be pooled. */
typedef struct {
    double squares, freedom; /* of the quiet rounds' logarithms, about their mean */
    double repeats;          /* rounds beyond the fastest, which is always quiet */
    double disturbed, delay; /* those that were not, and their logarithms' excess over that mean */
} Noise;

void noise_add(Noise *sum, Noise more);

typedef struct {
    LogMean own; /* from the scatter of its quiet rounds alone */
    Noise noise;
    size_t periods, quiet_periods; /* that have any round; a quiet one */
    size_t occasions;   /* rounds that one disturbance is unlikely to span; 0 if not known */
    double worst_delay; /* of its slowest round, as a logarithm */
} QuietRounds;

/* `rounds` are each one's median. A single round has only its own interval to go by. */
QuietRounds quiet_rounds_of(const Interval *rounds, const size_t *periods, size_t count);
/* The time, with an interval that also allows for the noise of similar cases. */
LogMean quiet_log_mean(const QuietRounds *quiet, Noise similar);
/* Both steps, for independent rounds of a case that stands alone. */
LogMean log_mean_from_rounds(const Interval *rounds, size_t count);

#endif
