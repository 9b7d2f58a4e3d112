#include "refine.h"

#include "analysis/crossing.h"

#include <math.h>

/* One round's intervals know nothing of drift. A win by less than this may yet turn into a tie, so
 * the points around it are refined as if it had. */
static const double drift_margin = 0.04;
static const double narrow_bracket = 1.3, narrow_gap = 1.12;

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

/* Only the gaps at a bracket's two ends can shorten it. */
size_t refine_curve(const Curve *curve, Refinement refinements[MOST_REFINEMENTS]) {
    size_t count = 0;
    for (Mode mode = MODE_PAGEABLE; mode < MODE_COUNT; mode++) {
        Crossing crossing = crossing_find(curve, mode, 1, drift_margin);
        if (crossing.outcome != OUTCOME_CROSSES ||
            (double)crossing.high <= narrow_bracket * (double)crossing.low)
            continue;
        const Point *below = NULL;
        for (const Point *point = curve->points; point < curve->points + curve->point_count;
             point++) {
            if (isnan(point->speedup[mode].value))
                continue;
            if (below && (below->position == crossing.low || point->position == crossing.high))
                count = propose(curve, below, point, mode, refinements, count);
            below = point;
        }
    }
    return count;
}
