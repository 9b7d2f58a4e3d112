/* Whether one run is slower than another at one point of a sweep or all over, beyond what noise
 * explains. */
#ifndef COMPARE_SLOWDOWN_H
#define COMPARE_SLOWDOWN_H

#include "core/analysis/curves/curve.h"

/* One sweep in one mode, in two runs. */
typedef struct {
    const Curve *curve, *other;
    Mode mode;
    LogMean scatter; /* of a single round */
} SweepPair;

SweepPair sweep_pair(const Curve *curve, const Curve *other, Mode mode);
/* At a position that both have. The chance of a false alarm is shared among `tests` such tests. */
bool sweep_is_slower(const SweepPair *pair, size_t position, size_t tests);

/* All the cases of one mode, in two runs. A shift too small for any one case shows in their number.
 */
typedef struct {
    size_t cases, slower, faster;
} Shift;

/* 1 if a case with this ratio of times counts as slower, -1 if as faster, and otherwise 0. */
int shift_direction(double ratio);
/* The same for the whole mode: whether clearly more than half its cases went one way. */
int shift_judge(Shift shift);

#endif
