#include "refine.h"

#include <math.h>

/* The smallest ratio of neighbouring sizes in a bracket that need only be rough. */
static const double rough_gap = 1.5;
/* As logarithms of speed-ups: a smaller step cannot be told from noise, and a gap that stays this
 * far from 1 will end up outside the bracket. */
static const double min_step = 0.05, far_from_even = 0.15, narrow_win = 0.5;

typedef struct {
    size_t position;
    Leaders leaders;
} Refinement;

enum { MAX_REFINEMENTS = 4 * MODE_SLOTS };

typedef struct {
    SweepPoint point;
    const Curve *curve;
    Refinement refinements[MAX_REFINEMENTS];
    size_t count;
} Refiner;

/* The geometric middle, rounded to four significant bits, or from 256 on to five. Sizes that people
 * use are multiples of a vector or a tile, and the curve should not zigzag between those and
 * others. So neighbours may have no size between them. */
static size_t middle_of(size_t low, size_t high) {
    double middle = sqrt((double)low * (double)high);
    double unit = fmax(1, exp2(floor(log2(middle)) - (middle < 256 ? 3 : 4)));
    return (size_t)(round(middle / unit) * unit);
}

/* A point of tuned copies needs staging, and plain copies too unless staging leads on both sides.
 */
static bool is_needed(Mode wanted, Mode mode, const Point *below, const Point *above) {
    if (mode != MODE_TUNED)
        return wanted == mode;
    return wanted == MODE_STAGED || wanted == below->best[mode]->timing->key.mode ||
           wanted == above->best[mode]->timing->key.mode;
}

static void propose(Refiner *refiner, const Point *below, const Point *above, Mode mode) {
    size_t position = middle_of(below->position, above->position), i = 0;
    const Point *there = curve_at(refiner->curve, position);
    while (i < refiner->count && refiner->refinements[i].position != position)
        i++;
    if (i == MAX_REFINEMENTS || position <= below->position || position >= above->position ||
        (there && there->best[mode]))
        return;
    if (i == refiner->count)
        refiner->count++;
    refiner->refinements[i].position = position;
    /* Another mode's bracket may have brought the CPU here already. */
    FOR_EACH_MODE (wanted, ANY_MODE) {
        if (wanted == MODE_HOST
                ? !there
                : is_needed(wanted, mode, below, above) && !(there && there->best[wanted])) {
            leaders_add(&refiner->refinements[i].leaders, &refiner->point, below, wanted);
            leaders_add(&refiner->refinements[i].leaders, &refiner->point, above, wanted);
        }
    }
}

static bool is_rough(const Refiner *refiner, Mode mode) {
    const Sweep *sweep = refiner->point.sweep;
    return sweep->is_secondary || curve_is_microbenchmark(refiner->curve) ||
           mode_has(mode, PAGES) ||
           (refiner->point.run->is_pressed && !is_in_headline(sweep, mode));
}

static bool is_worth_cutting(const Refiner *refiner, const Point *below, const Point *above,
                             Mode mode, Crossing crossing) {
    double gap = (double)above->position / (double)below->position;
    double from = log(below->speedup[mode].value), to = log(above->speedup[mode].value);
    /* A narrow win may turn into a tie late in the run. The end then moves to the next point. */
    if (above->position == crossing.low || below->position == crossing.high)
        return gap > rough_gap && fmin(fabs(from), fabs(to)) < narrow_win &&
               !is_rough(refiner, mode);
    if (below->position < crossing.low || above->position > crossing.high)
        return false;
    double uncertainty =
        fmin(log(below->speedup[mode].high) - from, log(above->speedup[mode].high) - to);
    bool at_end = below->position == crossing.low || above->position == crossing.high;
    bool comes_near = from * to < 0 || fmin(fabs(from), fabs(to)) < far_from_even;
    bool is_steep = fabs(to - from) > fmax(min_step, uncertainty / 2);
    if (is_rough(refiner, mode))
        return gap > rough_gap && (at_end || (comes_near && is_steep));
    return comes_near && (is_steep || (at_end && gap > rough_gap));
}

static void propose_for_mode(Refiner *refiner, Mode mode) {
    Crossing crossing = crossing_find(refiner->curve, mode, 1, DRIFT_MARGIN);
    const Point *below = NULL;
    FOR_EACH_POINT (point, refiner->curve) {
        if (crossing.outcome != OUTCOME_CROSSES || isnan(point->speedup[mode].value))
            continue;
        if (below && is_worth_cutting(refiner, below, point, mode, crossing))
            propose(refiner, below, point, mode);
        below = point;
    }
}

bool is_in_headline(const Sweep *sweep, Mode mode) {
    bool found = false;
    FOR_EACH_HEADLINE (headline)
        found |= mode == headline;
    return found && !sweep->is_secondary && !(sweep->job.workload->traits & TRAIT_MICROBENCHMARK);
}

bool refine(Run *run, const Sweep *sweep, const Curve *curve, bool all, Error *error) {
    Refiner refiner = {.point = {.run = run, .sweep = sweep}, .curve = curve};
    FOR_EACH_SLOT (mode, ON_GPU)
        if (all || is_in_headline(sweep, mode))
            propose_for_mode(&refiner, mode);
    for (size_t i = 0; i < refiner.count; i++) {
        refiner.point.position = refiner.refinements[i].position;
        if (!leaders_measure(&refiner.refinements[i].leaders, &refiner.point, false, error))
            return false;
    }
    return true;
}
