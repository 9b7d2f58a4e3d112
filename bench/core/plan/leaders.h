/* The few cases at a point that are worth measuring again, or at a new point beside it. */
#ifndef PLAN_LEADERS_H
#define PLAN_LEADERS_H

#include "core/analysis/curves/curves.h"
#include "run.h"

enum { MAX_CASES = 128 };

typedef struct {
    Case cases[MAX_CASES];
    size_t count;
    double setup_s, cases_s; /* what they took before */
} Leaders;

/* The next larger team of the CPU's best variant, while it may be behind only from disturbances, or
 * from too few rounds to lead; or else NULL. A win over the smaller team would be no win. */
const Result *leaders_team_in_doubt(const Run *run, const Point *measured);
/* Adds the best case in a mode at a point that has been measured, and those that came close. */
void leaders_add(Leaders *leaders, const SweepPoint *point, const Point *measured, Mode mode);
/* Opens the point, measures them there and closes it, if they fit the budget. If they do not and
 * are `needed`, the run counts as cut short. */
bool leaders_measure(const Leaders *leaders, SweepPoint *point, bool needed, Error *error);

/* Modes that move nothing go first, and those that pin last, so that the host's buffers are pinned
 * only once. */
enum { TURNS = 3 };
static inline int turn_of(Mode mode) {
    return mode_has(mode, PINS_HOST) ? 2 : mode_has(mode, MOVES_DATA) ? 1 : 0;
}

static inline bool same_case(Case a, Case b) {
    return a.variant == b.variant && a.mode == b.mode && a.threads == b.threads;
}

#endif
