/* The situations: what happens between a case's timed calls, alike on both sides. Hot calls follow
 * each other at once. See cold.c and occasional.c for the others. */
#ifndef MEASURE_SITUATION_H
#define MEASURE_SITUATION_H

#include "caches.h"
#include "runner.h"

/* What an occasional call comes after. */
#define OTHER_WORK_S 0.02

/* A plug-in may have had an option of that name before the harness did. */
static inline bool situation_applies(const Job *job, Situation situation) {
    return !workload_option_named(job->workload, "situation").name &&
           (situation != SITUATION_COLD || CACHES_CAN_FLUSH);
}

TimedCall cold_timed_call(Runner *runner);
TimedCall occasional_timed_call(Runner *runner);

/* The calls to time, in the situation that the case's key names. */
static inline TimedCall situation_timed_call(Runner *runner) {
    switch (runner->instance->key.situation) {
    case SITUATION_COLD:
        return cold_timed_call(runner);
    case SITUATION_OCCASIONAL:
        return occasional_timed_call(runner);
    default:
        return runner_timed_call(runner);
    }
}

#endif
