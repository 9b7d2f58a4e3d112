/* Runs the user's function on one thread, with every access to its arrays watched. That finds the
 * accesses out of bounds, and how each array is used. Races are the engine's to find. */
#ifndef TRY_FUNCTION_RUNTIME_WATCHER_H
#define TRY_FUNCTION_RUNTIME_WATCHER_H

#include "commands/try/function/study.h"
#include "problem.h"

typedef struct {
    const char *ported; /* the place of the one loop on the GPU; or NULL for all */
    Counts counts;      /* of all steps, as is the next */
    Travel travel;
} WatchedRun;

/* Adds to the profile. Returns NULL, or the mistake. */
const char *watcher_run(Problem *problem, Profile *profile, WatchedRun *run);
/* False unless a run is being watched. */
bool watcher_mark(const char *place, bool begins);

/* Has bit a % 64 if code outside the loops may touch array a, by the text of the file. */
extern const uint64_t be_tried_host_may_touch;

#endif
