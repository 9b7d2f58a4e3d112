/* The other situations, around each crossing of a hot sweep. An occasional call costs 20 ms, so
 * they get few modes and points, and take turns for as long as there is time. */
#ifndef PLAN_SECONDARY_SWEEPS_H
#define PLAN_SECONDARY_SWEEPS_H

#include "run.h"
#include "snapshot.h"

typedef struct {
    Snapshots *snapshots;
    size_t turns; /* so far, over all sweeps and situations, without each one's first */
    double spent_s;
} SecondarySweeps;

/* Takes turns until they have used `allowed_s` in all, or their number has caught up with
 * `progress`, from 0 to 1. */
bool secondary_sweeps_measure(Run *run, const Sweep *sweeps, size_t count,
                              SecondarySweeps *secondary, double progress, double allowed_s,
                              Error *error);

#endif
