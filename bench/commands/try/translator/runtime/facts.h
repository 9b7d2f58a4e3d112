/* Which small runs are checked, and what they have shown so far. */
#ifndef RUNTIME_FACTS_H
#define RUNTIME_FACTS_H

#include "problem.h"

/* Checks what has not been checked yet for a problem like this one, and gives it the facts. Returns
 * NULL, or the mistake. */
const char *facts_find(Problem *problem, const BeRequest *request);

static inline double facts_foresee(const Facts *facts, CountKind kind, size_t size) {
    return facts->factors.of[kind] * pow((double)size, facts->powers.of[kind]);
}

/* A bit for each loop of a nest that may run in parallel. */
static inline unsigned facts_parallel(const Facts *facts, size_t number) {
    const LoopInfo *loop = &loop_program.loops[number];
    return facts->has_run[number] ? ((1U << loop->depth) - 1) & ~facts->dependent[number]
                                  : (1U << loop->promised) - 1;
}

#endif
