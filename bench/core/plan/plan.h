/* Decides what to measure, in what order, and for how long.
 *
 *   1. survey  each sweep grows geometrically; at each point every variant is measured. All sweeps'
 *              short calls come first, since most crossings lie there.
 *   2. refine  points are added around each crossing, for the leaders only
 *   3. energy  where there is a counter to read
 *   4. cycles  of rounds on fresh memory, more points, and the other situations
 *
 * Rounds are spread over the whole run, so that some are quiet and their scatter covers drift: the
 * headline's brackets get theirs while the long calls are still being surveyed. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "run.h"

/* A run begins, measures one or more sets of sweeps, and ends, even after a failure, with `done`
 * false. Wrong answers are recorded and counted, and the run goes on. A failure ends it, and so
 * does stopping early, with EXIT_STOPPED. */
bool plan_begin(Run *run, Error *error);
bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error);
bool plan_end(Run *run, bool done, Error *error);

#endif
