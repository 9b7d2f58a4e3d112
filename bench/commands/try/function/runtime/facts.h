/* Which small runs are watched, and what follows from them for a problem of any size. */
#ifndef TRY_FUNCTION_RUNTIME_FACTS_H
#define TRY_FUNCTION_RUNTIME_FACTS_H

#include "commands/try/function/study.h"
#include "problem.h"

/* Watches what has not been watched yet for a problem like this one, and gives it the facts.
 * Returns NULL, or the mistake. */
const char *facts_find(Problem *problem);

static inline double facts_foresee(const Facts *facts, CountKind kind, size_t size) {
    return facts->factors.of[kind] * pow((double)size, facts->powers.of[kind]);
}

/* `ported` is the place of the one loop on the GPU, or NULL for all. */
Travel facts_travel(const Problem *problem, const char *ported);

#endif
