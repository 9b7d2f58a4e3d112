#include "merging.h"

#include <math.h>

/* No size that was measured is a win for the GPU. */
static bool is_lost(Crossing crossing) {
    return crossing.outcome == OUTCOME_NEVER || crossing.outcome == OUTCOME_UNKNOWN;
}

/* The range that holds a run's crossing. For `never` or `always`, the end of the sweep beyond which
 * it would lie. */
static Crossing open_range(Crossing crossing) {
    if (is_lost(crossing))
        crossing.low = crossing.high;
    if (crossing.outcome == OUTCOME_ALWAYS)
        crossing.high = crossing.low;
    return crossing;
}

static Crossing enclose(Crossing a, Crossing b) {
    if (a.outcome == OUTCOME_NONE || b.outcome == OUTCOME_NONE)
        return a.outcome == OUTCOME_NONE ? b : a;
    if (a.outcome != b.outcome && is_lost(a) && is_lost(b)) {
        a.outcome = OUTCOME_UNKNOWN;
    } else if (a.outcome != b.outcome) {
        a = open_range(a);
        b = open_range(b);
        a.outcome = OUTCOME_UNCLEAR;
    }
    /* `never` and `always` hold only for the sizes that every run measured. */
    if (is_lost(a) || a.outcome == OUTCOME_ALWAYS)
        return (Crossing){a.outcome, a.low > b.low ? a.low : b.low,
                          a.high < b.high ? a.high : b.high, NAN, false};
    return (Crossing){a.outcome, a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                      NAN, false};
}

void merge_runs(const Comparison *comparison, const Series *series, Merged *by_kind) {
    memset(by_kind, 0, comparison->run_count * sizeof *by_kind);
    for (const RunSeries *entry = series->first; entry; entry = entry->next) {
        const ComparedRun *run = &comparison->runs[entry->run];
        Merged *merged = &by_kind[run->kind];
        if (!run->finished)
            continue;
        merged->runs++;
        FOR_EACH_SLOT (mode, ON_GPU)
            merged->crossings[mode] = enclose(merged->crossings[mode], entry->crossings[mode]);
    }
}
