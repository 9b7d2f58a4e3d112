#include "snapshot.h"

#include <stdlib.h>

bool snapshot_take(const Results *results, const Sweep *sweep, Snapshot *snapshot, Error *error) {
    const Timing *timings = results->rows[TABLE_TIMINGS];
    size_t count = 0;
    for (size_t i = 0; i < results->counts[TABLE_TIMINGS]; i++)
        count += timings[i].sweep == sweep->id;
    *snapshot = (Snapshot){.timings = malloc((count + 1) * sizeof(Timing))};
    if (!snapshot->timings)
        return FAIL_MEMORY(error);
    for (size_t i = 0, copied = 0; copied < count; i++)
        if (timings[i].sweep == sweep->id)
            snapshot->timings[copied++] = timings[i];
    if (!curves_build(snapshot->timings, count, &snapshot->curves, error))
        return false;
    snapshot->curve = count > 0 ? snapshot->curves.curves : NULL;
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    curves_free(&snapshot->curves);
    free(snapshot->timings);
}
