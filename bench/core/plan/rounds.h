/* Allots rounds: a few to every leader, and the rest to the side and the point where they can
 * still move a bracket or narrow the speed-up at the largest size. That is mostly the CPU. */
#ifndef PLAN_ROUNDS_H
#define PLAN_ROUNDS_H

#include "leaders.h"

/* What one pass along a curve measures. */
enum {
    ROUNDS_BASIC = 1 << 0,     /* each leader's few, spread evenly over the run */
    ROUNDS_BRACKETS = 1 << 1,  /* points whose winner is open */
    ROUNDS_NEAR_WINS = 1 << 2, /* of those, cheap ones that are nearly a win; CPU only */
    ROUNDS_LARGEST = 1 << 3,
    ROUNDS_SECOND = 1 << 4, /* points that decide a bracket, and have been measured only once */
};

bool rounds_measure(Run *run, const Sweep *sweep, const Curve *curve, unsigned kinds, Error *error);

#endif
