/* One sweep's results, with the best of each side at each point. */
#ifndef ANALYSIS_CURVES_CURVE_H
#define ANALYSIS_CURVES_CURVE_H

#include "core/results/quiet.h"
#include "core/results/results.h"

/* One case, over all its rounds. */
typedef struct {
    const Timing *timing; /* its first round */
    size_t rounds;
    double last_s; /* when its latest round began */
    QuietRounds quiet;
    LogMean warm;     /* a call, once all is under way */
    double warm_s;    /* its mean */
    double fastest_s; /* the same, in its fastest round */
    /* `warm`; or if the key has `calls`, their mean, with the one-off costs shared out. */
    LogMean mean;
    Interval time_s;
} Result;

typedef struct {
    size_t position; /* along the curve's axis */
    const Result *results;
    size_t result_count;
    const Result *best[MODE_SLOTS]; /* NULL where nothing valid was measured */
    Interval speedup[MODE_SLOTS];   /* the best CPU's time / the best GPU's; NaN without both */
} Point;

typedef enum {
    OUTCOME_NONE, /* no point has both sides */
    OUTCOME_CROSSES,
    OUTCOME_ALWAYS,
    OUTCOME_NEVER,
    OUTCOME_SEVERAL,
    OUTCOME_UNCLEAR,
    OUTCOME_UNKNOWN, /* a generated port never wins, but a hand-tuned one might */
} Outcome;

/* For `crosses`, the CPU clearly wins at `low` and the GPU at `high`, with only ties between, and
 * the CPU does not clearly win again. For `several` they enclose all changes of the lead. For
 * `unclear` they enclose the ties, and for the others the measured range. */
typedef struct {
    Outcome outcome;
    size_t low, high;
    double best_guess; /* for `crosses`: where the line between two measured points passes 1 */
    bool is_tie; /* the sides stay level over a range of sizes, so no narrower bracket exists */
} Crossing;

/* A stored row, whatever its status, at its place along a curve. */
typedef struct {
    struct Curve *curve;
    size_t position;
    const Timing *timing;
} CurveRow;

typedef struct Curve {
    CaseKey key;      /* of the problem: what stays fixed along it */
    ShortString name; /* the workload, and whatever tells this from its other curves */
    const char *axis, *unit;
    Suite suite;
    unsigned traits;
    const Point *points;
    size_t point_count;
    const CurveRow *rows; /* by position, method and round */
    size_t row_count;
    double first_s, last_s; /* when they were measured; NaN if they do not say */
    Crossing crossings[MODE_SLOTS];
    /* The same sweep in each situation, itself included, where the results have the hot one. */
    const struct Curve *situations[SITUATION_COUNT];
} Curve;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_POINT(point, curve)                                                               \
    for (const Point *point = (curve)->points;                                                     \
         (curve)->point_count && point < (curve)->points + (curve)->point_count; point++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A microbenchmark measures the machine, and is not work that anyone would port. */
static inline bool curve_is_microbenchmark(const Curve *curve) {
    return curve->traits & TRAIT_MICROBENCHMARK;
}

/* Whether it is a cold or occasional sweep that a hot run added, around its own crossings only. */
static inline bool curve_is_secondary(const Curve *curve) {
    return curve->situations[SITUATION_HOT] && curve->situations[SITUATION_HOT] < curve;
}

/* The last point with both sides in this mode; or for MODE_HOST, with the CPU. NULL if none. */
const Point *curve_last(const Curve *curve, Mode mode);
const Point *curve_at(const Curve *curve, size_t position);
const Result *curve_best(const Curve *curve, size_t position, Mode mode);

/* The fastest result in a mode, on that rung and with that thread count (or 0 for any). */
const Result *point_find(const Point *point, Mode mode, Rung rung, size_t threads);
/* Whether it has both sides and is one of the survey's sizes, rather than one added near a
 * crossing. */
bool point_is_surveyed(const Point *point);
/* Whether a survey that starts at `first`, and multiplies by `growth`, comes to this position. */
bool position_is_on_grid(size_t position, size_t first, size_t growth);

/* The second may be NULL. */
bool result_is_better(const Result *a, const Result *b);
/* Each call's share of a one-off cost. 0 if `calls` is 0 or NaN, which mean warm calls. */
double cost_per_call_s(double once_s, double calls);
/* The mean over that many calls, with the one-off costs shared out. For 0 or NaN, as it is. */
LogMean result_over_calls(const Result *result, double calls);
/* NaN if either is NULL. */
Interval result_ratio(const Result *numerator, const Result *denominator);

#endif
