/* Which small runs are watched, and what follows from them for a problem of any size. */
#ifndef TRY_FUNCTION_RUNTIME_PROFILE_H
#define TRY_FUNCTION_RUNTIME_PROFILE_H

#include "commands/try/function/study.h"
#include "problem.h"

/* Watches what has not been watched yet for a problem like this one, and gives it the profile.
 * Returns NULL, or the mistake. */
const char *profile_find(Problem *problem);

static inline double profile_predict(const Profile *profile, CountKind kind, size_t size) {
    return profile->factors.of[kind] * pow((double)size, profile->powers.of[kind]);
}

/* `ported` is the place of the one loop on the GPU, or NULL for all. */
Travel profile_travel(const Problem *problem, const char *ported);

#endif
