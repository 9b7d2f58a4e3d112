/* Whether one run is slower than another at one point of a sweep, beyond what noise explains. */
#ifndef ANALYSIS_SLOWDOWN_H
#define ANALYSIS_SLOWDOWN_H

#include "curve.h"

/* One sweep in one mode, in two runs. */
typedef struct {
    const Curve *curve, *other;
    Mode mode;
    Estimate scatter; /* of a single round */
} SweepPair;

SweepPair sweep_pair(const Curve *curve, const Curve *other, Mode mode);
/* At a position that both have. The chance of a false alarm is shared among `tests` such tests. */
bool sweep_is_slower(const SweepPair *pair, size_t position, size_t tests);

#endif
