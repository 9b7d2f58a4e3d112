#include "snapshot.h"

#include "support/memory.h"

#include <stdlib.h>

struct Snapshot {
    Timing *timings;
    size_t count;
    size_t seen; /* of all the results' rows */
    Curves curves;
};

static bool make_room(Snapshots *snapshots, size_t id) {
    while (snapshots->count <= id) {
        struct Snapshot *grown = memory_grow(snapshots->by_id, snapshots->count, sizeof *grown);
        if (!grown)
            return false;
        snapshots->by_id = grown;
        grown[snapshots->count++] = (struct Snapshot){0};
    }
    return true;
}

static bool copy_new_rows(struct Snapshot *snapshot, const Results *results, size_t id) {
    const Timing *timings = results->rows[TABLE_TIMINGS];
    for (; snapshot->seen < results->counts[TABLE_TIMINGS]; snapshot->seen++) {
        if (timings[snapshot->seen].sweep != id)
            continue;
        Timing *grown = memory_grow(snapshot->timings, snapshot->count, sizeof *grown);
        if (!grown)
            return false;
        snapshot->timings = grown;
        grown[snapshot->count++] = timings[snapshot->seen];
    }
    return true;
}

bool snapshot_take(Snapshots *snapshots, const Sweep *sweep, const Curve **curve, Error *error) {
    if (!make_room(snapshots, sweep->id))
        return FAIL_MEMORY(error);
    struct Snapshot *snapshot = &snapshots->by_id[sweep->id];
    size_t before = snapshot->count;
    if (!copy_new_rows(snapshot, snapshots->results, sweep->id))
        return FAIL_MEMORY(error);
    if (snapshot->count > before) {
        curves_free(&snapshot->curves);
        if (!curves_build(snapshot->timings, snapshot->count, &snapshot->curves, error))
            return false;
    }
    *curve = snapshot->curves.curves;
    return true;
}

void snapshots_free(Snapshots *snapshots) {
    for (size_t id = 0; id < snapshots->count; id++) {
        curves_free(&snapshots->by_id[id].curves);
        free(snapshots->by_id[id].timings);
    }
    free(snapshots->by_id);
}
