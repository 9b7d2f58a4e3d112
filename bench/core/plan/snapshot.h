/* One sweep's results so far. The rows are copied, since adding a row may move the originals. */
#ifndef PLAN_SNAPSHOT_H
#define PLAN_SNAPSHOT_H

#include "core/analysis/curves/curves.h"
#include "sweep.h"

typedef struct {
    Timing *timings;
    Curves curves;
    const Curve *curve; /* NULL if it has no rows yet */
} Snapshot;

/* Free it even if this fails. */
bool snapshot_take(const Results *results, const Sweep *sweep, Snapshot *snapshot, Error *error);
void snapshot_free(Snapshot *snapshot);

#endif
