/* The cases to measure at one point of a sweep. */
#ifndef PLAN_CASE_SELECTION_H
#define PLAN_CASE_SELECTION_H

#include "leaders.h"

/* What the points of a sweep have shown of each case, so that hopeless ones can be left out. */
typedef struct {
    struct Candidate {
        Case what;
        double fixed_s, seconds_a_work; /* time = fixed_s + seconds_a_work * work */
        double time_s;                  /* at the present point; 0 if not measured */
        bool is_dropped;                /* more threads beat it, and will at larger sizes too */
    } candidates[MAX_CASES];
    size_t count;

    /* At the present point. */
    SweepPoint *point;
    double start_s;
    double best_s[MODE_COUNT]; /* NaN where there is none */
    Case best[MODE_COUNT];
} CaseSelection;

/* The part of a call's time that may be due to its many launches or parallel regions alone. That
 * neither grows with the work, nor shrinks with more threads. */
double fixed_overhead_s(const Instance *instance, double time_s);

/* Every variant and thread count on the CPU; every variant resident on the GPU, and the fastest
 * of those in each other mode. */
bool case_selection_measure(CaseSelection *selection, SweepPoint *point, Error *error);

#endif
