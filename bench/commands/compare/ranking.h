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
/* Whether it is the best, or cannot be told from that. */
bool ranking_is_led_by(RankingScope scope, const Ranking *ranking, Candidate candidate);
/* The largest of the series' races that at least so many runs have a time for; or 0. */
size_t largest_race(RankingScope scope, size_t runs);
/* Where some run's GPU first beats every run's CPU. False if memory ran out. */
bool ranking_crossing(RankingScope scope, Crossing *crossing);

#endif
