/* Several runs of one kind of machine, as one range for each break-even. */
#ifndef COMPARE_MERGING_H
#define COMPARE_MERGING_H

#include "comparison.h"

/* A crossing encloses those of the runs. If their outcomes differ, it is `unclear`, and reaches to
 * that end of the sweep beyond which a run's own would lie. `never` with `unknown` is `unknown`. */
typedef struct {
    size_t runs;
    Crossing crossings[MODE_SLOTS];
} Merged;

/* Of the finished runs that have the series. `by_kind` has a place for each run, and a kind's
 * result goes to the place of its first run. */
void merge_runs(const Comparison *comparison, const Series *series, Merged *by_kind);

#endif
