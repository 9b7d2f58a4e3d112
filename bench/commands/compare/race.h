/* Which of several runs' devices is best for one sweep, and below what size a CPU is. */
#ifndef COMPARE_RACE_H
#define COMPARE_RACE_H

#include "comparison.h"

/* Every run's CPU, and its GPU in one mode. By cost, only the runs that have a price. */
typedef struct {
    const Comparison *comparison;
    const Topic *topic;
    Mode gpu_mode;
    bool by_cost;
} Contest;

typedef struct {
    const Entry *entry; /* NULL if there is none */
    Mode mode;
} Racer;

typedef struct {
    Racer best, runner_up; /* the second only if it ties */
    size_t ties;           /* how many others cannot be told from the best */
    size_t entrants;       /* runs that have a score */
    double score;          /* the best one's seconds, or its price, for a call */
} Race;

/* At the topic's position. */
Race race_run(Contest contest);
/* Where some run's GPU first beats every run's CPU. False if memory ran out. */
bool race_crossing(Contest contest, Crossing *crossing);

#endif
