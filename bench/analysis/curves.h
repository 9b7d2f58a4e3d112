/* Timings, sorted into curves: one for each sweep, with the best of each side at each point. */
#ifndef ANALYSIS_CURVES_H
#define ANALYSIS_CURVES_H

#include "results/results.h"
#include "support/statistics.h"

/* One case, over all its rounds. */
typedef struct {
    const Timing *timing; /* its first visit */
    size_t rounds;
    double warm_s; /* of a call, once all is under way */
    /* The same; or if the params have `calls`, their mean, with the one-off costs shared out. */
    Estimate estimate;
    Interval time_s;
} Result;

typedef struct {
    size_t position; /* along the curve's axis */
    const Result *results;
    size_t result_count;
    const Result *best[MODE_COUNT]; /* NULL where nothing valid was measured */
    Interval speedup[MODE_COUNT];   /* the best CPU's time / the best GPU's; NaN without both */
} Point;

typedef enum {
    OUTCOME_NONE, /* no point has both sides */
    OUTCOME_CROSSES,
    OUTCOME_ALWAYS,
    OUTCOME_NEVER,
    OUTCOME_SEVERAL,
    OUTCOME_UNCLEAR,
} Outcome;
extern const char *const outcome_names[];

/* For `crosses`, the CPU clearly wins at `low` and the GPU at `high`, with only ties between,
 * and the CPU does not clearly win again. For
 * `several` they enclose all changes of the lead. For `unclear` they enclose the ties, and for
 * `always` and `never` the measured range. */
typedef struct {
    Outcome outcome;
    size_t low, high;
    double best_guess; /* for `crosses`: where the line between two measured points passes 1 */
} Crossing;

typedef struct {
    const char *workload, *axis, *unit;
    char params[BE_PARAMS_BYTES + 32]; /* what stays fixed along it */
    const Point *points;
    size_t point_count;
    Crossing crossings[MODE_COUNT];
} Curve;

/* Points into the timings, which must stay where they are. Curves are in the order measured. */
typedef struct {
    Curve *curves;
    size_t curve_count;
    Point *points;
    Result *results;
} Curves;

bool curves_build(const Timing *timings, size_t count, Curves *curves, Error *error);
void curves_free(Curves *curves);

/* The first curve of a workload whose params include `setting` ("dtype=f64"; "" for any). Only
 * a workload's own experiment counts: not one with data kept, calls counted, or another shape or
 * axis. */
const Curve *curves_find(const Curves *curves, const char *workload, const char *setting);
/* The last point with both sides in this mode; or for MODE_HOST, with the CPU. NULL if none. */
const Point *curve_last(const Curve *curve, Mode mode);
const Point *curve_at(const Curve *curve, size_t position);

/* Where a timing lies along its curve. */
size_t curve_position_of(const Timing *timing);
/* The `calls` in some params, or NaN. */
double timing_calls_in(const char *params);
/* The mean over that many calls, with the one-off costs shared out. For NaN, the result as it is.
 */
Estimate result_over_calls(const Result *result, double calls);

/* The quickest result in a mode, of that variant (or NULL for any) and thread count (or 0). */
const Result *point_find(const Point *point, Mode mode, const char *variant, size_t threads);
/* NaN if either is NULL. */
Interval result_ratio(const Result *numerator, const Result *denominator);

#endif
