/* Allots rounds: a few to every leader, and the rest to the side and the point where they can
 * still move a bracket or narrow the speed-up at the largest size. The headline comes first. */
#ifndef PLAN_ROUNDS_H
#define PLAN_ROUNDS_H

#include "leaders.h"

/* What one pass along a curve measures. */
enum {
    ROUNDS_BASIC = 1 << 0,         /* each leader's few, spread evenly over the run */
    ROUNDS_HEADLINE = 1 << 1,      /* points of the headline's brackets whose winner is open */
    ROUNDS_SIDE_BRACKETS = 1 << 2, /* the same, of all other brackets */
    ROUNDS_BRACKETS = ROUNDS_HEADLINE | ROUNDS_SIDE_BRACKETS,
    ROUNDS_EXTRA = 1 << 3, /* of the headline's, the cheap ones again */
    ROUNDS_LARGEST = 1 << 4,
    ROUNDS_SECOND = 1 << 5, /* points that decide a bracket, and have been measured only once */
};

bool rounds_measure(Run *run, const Sweep *sweep, const Curve *curve, unsigned kinds, Error *error);

#endif
