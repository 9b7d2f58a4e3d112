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

/* At the series' position. */
Ranking ranking_of(RankingScope scope);
/* Where some run's GPU first beats every run's CPU. False if memory ran out. */
bool ranking_crossing(RankingScope scope, Crossing *crossing);

#endif
