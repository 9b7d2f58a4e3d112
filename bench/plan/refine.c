#include "refine.h"

#include "analysis/crossing.h"

#include <math.h>

/* A win by less than this may yet turn into a tie in later rounds, so it is refined as if it had.
 */
static const double drift_margin = 0.02;
/* A point whose calls take longer than this is too dear for extra rounds. */
static const double cheap_s = 0.003;
enum { FEWEST_ROUNDS = 4 };
static const double narrow_bracket = 1.25, narrow_gap = 1.13;

/* The geometric middle, rounded to four or five significant bits: sizes that people use are
 * multiples of a vector or a tile, and the curve should not zigzag between those and others. */
static size_t middle_of(size_t low, size_t high) {
    double middle = sqrt((double)low * (double)high);
    double unit = fmax(1, exp2(floor(log2(middle)) - 3));
    size_t rounded = (size_t)(round(middle / unit) * unit);
    return rounded > low && rounded < high ? rounded : (size_t)round(middle);
}

static size_t propose(const Curve *curve, const Point *below, const Point *above, Mode mode,
                      Refinement *refinements, size_t count) {
    size_t position = middle_of(below->position, above->position), i = 0;
    const Point *there = curve_at(curve, position);
    if ((double)above->position <= narrow_gap * (double)below->position ||
        position <= below->position || position >= above->position || (there && there->best[mode]))
        return count;
    while (i < count && refinements[i].position != position)
        i++;
    if (i == count)
        refinements[count++] = (Refinement){position, below, above, {false}};
    refinements[i].modes[mode] = true;
    return count;
}

/* Most of the doubt is usually the CPU's, which shares its cores and caches with others. */
Doubt refine_doubt(const Curve *curve, const Point *point, Mode mode) {
    Crossing crossing = crossing_find(curve, mode, 1, drift_margin);
    const Result *cpu = point->best[MODE_HOST], *gpu = point->best[mode];
    bool at_end = point->position == crossing.low || point->position == crossing.high;
    bool inside = point->position > crossing.low && point->position < crossing.high;
    bool settled = crossing.outcome == OUTCOME_ALWAYS || crossing.outcome == OUTCOME_NEVER;
    bool decides = at_end || (inside && crossing.outcome == OUTCOME_CROSSES);
    if (!cpu || !gpu || gpu->time_s.value > cheap_s || settled || !decides)
        return (Doubt){false, false};
    Interval speedup = point->speedup[mode];
    /* A win by twice its own uncertainty will not turn. */
    bool open = fabs(log(speedup.value)) < 2 * log(speedup.high / speedup.value);
    return (Doubt){cpu->rounds < FEWEST_ROUNDS || open,
                   gpu->rounds < FEWEST_ROUNDS ||
                       (open && gpu->estimate.variance > cpu->estimate.variance / 2)};
}

/* Only the gaps at a bracket's two ends can shorten it. */
size_t refine_curve(const Curve *curve, Refinement refinements[MOST_REFINEMENTS]) {
    size_t count = 0;
    FOR_EACH_MODE (mode, ON_GPU) {
        Crossing crossing = crossing_find(curve, mode, 1, drift_margin);
        if (crossing.outcome != OUTCOME_CROSSES ||
            (double)crossing.high <= narrow_bracket * (double)crossing.low)
            continue;
        const Point *below = NULL;
        FOR_EACH_POINT (point, curve) {
            if (isnan(point->speedup[mode].value))
                continue;
            if (below && (below->position == crossing.low || point->position == crossing.high))
                count = propose(curve, below, point, mode, refinements, count);
            below = point;
        }
    }
    return count;
}
