/* Which of several runs' devices is best for one sweep, and below what size a CPU is. */
#ifndef COMPARE_RANKING_H
#define COMPARE_RANKING_H

#include "comparison.h"

/* Every run's CPU, and its GPU in one mode. By cost, only the runs that have a price. */
typedef struct {
    const Comparison *comparison;
    const Series *series;
    Mode gpu_mode;
    bool by_cost;
    size_t position;
} RankingScope;

typedef struct {
    const RunSeries *entry; /* NULL if there is none */
    Mode mode;
} Candidate;

typedef struct {
    Candidate best, runner_up; /* the second only if it ties */
    size_t ties;               /* how many others cannot be told from the best */
    size_t ranked_runs;        /* runs that have a score */
    double score;              /* the best one's seconds, or its price, for a call */
} Ranking;

/* The logarithm of its seconds, or its price, for a call. NaN if it takes no part. */
LogMean score_of(RankingScope scope, Candidate candidate);
Ranking ranking_of(RankingScope scope);
/* The largest of the series' races that at least so many runs have a time for; or 0. */
size_t largest_race(RankingScope scope, size_t runs);
/* The largest that both have a time for; or 0. */
size_t largest_shared_race(RankingScope scope, const RunSeries *a, const RunSeries *b);

/* From the worst to the best. */
typedef enum { STANDING_ABSENT, STANDING_BEATEN, STANDING_TIED, STANDING_FIRST } Standing;
/* A device's worst result when its node meets each other node at the largest size that both have.
 * So a third node cannot change which of two is ahead. */
Standing standing_of(RankingScope scope, Candidate candidate, bool needs_rival);

/* Where some run's GPU first beats every run's CPU. False if memory ran out. */
bool ranking_crossing(RankingScope scope, Crossing *crossing);

#endif
