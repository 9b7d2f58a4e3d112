/* The one rule for whether a result is right, given that two machines round differently. Each
 * element is judged by its own size alone, so that a large one cannot hide another's error. */
#ifndef TRY_PROGRAM_RUNTIME_ROUNDING_H
#define TRY_PROGRAM_RUNTIME_ROUNDING_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum { NUMBER_WHOLE, NUMBER_F32, NUMBER_F64 } NumberKind;

/* What is the same for all elements of a result. */
typedef struct {
    double tolerance; /* as a share of an element's size; 0 for the usual one */
    double absolute;  /* an error up to this is allowed at any size */
    bool has_f32;     /* floats took part in the work */
} Leeway;

typedef struct {
    size_t elements, differing;
    size_t jumps; /* whole numbers that other rounding has changed on the CPU */
    double first_expected, first_found;
} Tally;

static inline double distance_between(double a, double b) {
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isfinite(a) && isfinite(b) ? fabs(a - b) : HUGE_VAL;
}

/* A double is no more exact than the floats that it may have been worked out from. */
static inline double tolerance_for(NumberKind kind, Leeway leeway) {
    static const double usual_for_f32 = 1e-5, usual_for_f64 = 1e-11;
    if (leeway.tolerance > 0 || kind == NUMBER_WHOLE)
        return leeway.tolerance;
    return kind == NUMBER_F32 || leeway.has_f32 ? usual_for_f32 : usual_for_f64;
}

/* `slack` is how far other rounding has moved this element on the CPU, or 0. */
static inline bool element_agrees(NumberKind kind, double expected, double found, Leeway leeway,
                                  double slack) {
    static const double slack_margin = 4;
    double relative = isfinite(expected) ? tolerance_for(kind, leeway) * fabs(expected) : 0;
    return distance_between(found, expected) <= relative + leeway.absolute + slack_margin * slack;
}

/* Counts one element, and returns whether it agrees. */
static inline bool tally_element(Tally *tally, NumberKind kind, double expected, double found,
                                 Leeway leeway, double slack) {
    bool agrees = element_agrees(kind, expected, found, leeway, slack);
    tally->elements++;
    if (!agrees && tally->differing++ == 0) {
        tally->first_expected = expected;
        tally->first_found = found;
    }
    return agrees;
}

/* Returns an element's slack, given its value after one more run that rounded differently. */
static inline double widened_slack(Tally *tally, NumberKind kind, double expected, double disturbed,
                                   double slack) {
    double moved = distance_between(expected, disturbed);
    tally->jumps += kind == NUMBER_WHOLE && moved > 0 && slack == 0;
    return moved > slack ? moved : slack;
}

/* Where rounding decides whole numbers, it may decide a few on the GPU that it did not on the CPU.
 * Otherwise every element must agree. */
static inline bool tally_agrees(Tally tally) {
    return tally.differing <= tally.jumps / 4 && tally.differing <= tally.elements / 1000;
}

#endif
