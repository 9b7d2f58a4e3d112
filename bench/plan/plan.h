/* Decides what to measure, in what order, and for how long.
 *
 *   1. survey  each sweep grows geometrically; at each point the whole ladder is measured
 *   2. refine  points are added around each crossing, for the leaders only
 *   3. rounds  the leaders are measured again at every point, on fresh memory, so that their
 *              scatter covers drift over the whole run.
 *              Between those, the points in each bracket get rounds of their own, and more points.
 *   4. energy  where there is a counter to read */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "run.h"

/* Wrong answers are recorded and counted, and the run goes on. A failure ends it, and so does
 * stopping early, with EXIT_STOPPED. */
bool plan_run(Run *run, const Sweep *sweeps, size_t count, Error *error);

/* The same in parts, for a caller that decides on more sweeps as it goes. The end is due whether
 * or not all is `done`. */
bool plan_begin(Run *run, Error *error);
bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error);
bool plan_end(Run *run, bool done, Error *error);

#endif
