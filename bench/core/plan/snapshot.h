/* Each sweep's results so far, as a curve. The rows are copied, since adding a row may move the
 * originals, and a sweep is analysed again only once it has new ones. */
#ifndef PLAN_SNAPSHOT_H
#define PLAN_SNAPSHOT_H

#include "core/analysis/curves/curves.h"
#include "sweep.h"

/* It starts with only `results` set. */
typedef struct {
    const Results *results;
    struct Snapshot *by_id;
    size_t count;
} Snapshots;

/* The curve is NULL if the sweep has no rows yet. It lasts until the sweep's next snapshot. */
bool snapshot_take(Snapshots *snapshots, const Sweep *sweep, const Curve **curve, Error *error);
void snapshots_free(Snapshots *snapshots);

#endif
