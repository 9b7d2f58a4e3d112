/* Where the lead changes, from measured points alone. */
#ifndef ANALYSIS_CURVES_CROSSING_H
#define ANALYSIS_CURVES_CROSSING_H

#include "curve.h"

typedef enum { WINNER_NONE, WINNER_CPU, WINNER_TIE, WINNER_GPU } Winner;

/* A side wins only if the whole interval is on its side of `level`. NONE is for NaN. */
Winner winner_of(Interval speedup, double level);
/* For a speed-up with no interval: a tie if it is too near 1 to act on. */
Winner likely_winner(double speedup);

/* Where the speed-up passes `level`. `margin` widens every interval by that share first. */
Crossing crossing_find(const Curve *curve, Mode mode, double level, double margin);
/* The mean of the places between `low` and `high` where the line through the points passes the
 * level. NaN if there is none. */
double crossing_guess(const Curve *curve, Mode mode, double level, Crossing crossing);

#endif
