/* Where the lead changes, from measured points alone. */
#ifndef ANALYSIS_CROSSING_H
#define ANALYSIS_CROSSING_H

#include "curves.h"

typedef enum { WINNER_NONE, WINNER_CPU, WINNER_TIE, WINNER_GPU } Winner;

/* A side wins only if the whole interval is on its side of `level`. NONE is for NaN. */
Winner winner_of(Interval speedup, double level);

/* Where the speed-up passes `level`. `margin` widens every interval by that share first. */
Crossing crossing_find(const Curve *curve, Mode mode, double level, double margin);

/* The fewest calls on data that stays on the GPU for which one round trip in `mode` pays.
 * Infinite if no number does, and NaN if it was not measured. */
double calls_to_repay_transfer(const Point *point, Mode mode);
/* Likewise, the calls in `mode` that repay the one-off costs. */
double calls_to_repay_start(const Results *results, const Point *point, Mode mode);
/* Those costs: the context, libraries if used, allocation, pinning, the first launch, and one
 * trip of whatever --keep leaves on the GPU. */
double start_cost_s(const Results *results, const Point *point, Mode mode);

#endif
