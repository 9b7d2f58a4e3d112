/* The cases to measure at one point of a sweep. */
#ifndef PLAN_LADDER_H
#define PLAN_LADDER_H

#include "analysis/curves.h"
#include "plan.h"

enum { MOST_CASES = 128 };

/* One point of one sweep, with its data, in one round. */
typedef struct {
    Run *run;
    const Sweep *sweep;
    size_t round;
    Instance instance;
} Visit;

/* Generates its data, which is left until a case has to be measured. */
bool visit_fill(Visit *visit, Error *error);

/* What earlier points of a sweep showed of each case, so that hopeless ones can be left out. */
typedef struct {
    struct Rung {
        Case what;
        double seconds_a_work;
        bool outrun; /* by more threads, which larger problems will only favour more */
    } rungs[MOST_CASES];
    size_t count;
} Ladder;

/* Every variant and thread count on the CPU; every variant resident on the GPU, and the quickest
 * of those in each other mode. Gives the best time in each mode, or NaN. */
bool ladder_climb(Ladder *ladder, Visit *visit, double best_s[MODE_COUNT], Error *error);

typedef struct {
    Case cases[MOST_CASES];
    size_t count;
} Leaders;

/* Adds a point's best case in a mode, and one that came close to it. */
void leaders_add(Leaders *leaders, const Visit *visit, const Point *point, Mode mode);
bool leaders_measure(Leaders *leaders, Visit *visit, Error *error);

#endif
