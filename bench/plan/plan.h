/* Decides what to measure, in what order, and for how long.
 *
 *   1. survey  each sweep grows geometrically; at each point the whole ladder is measured
 *   2. refine  points are added around each crossing, for the leaders only
 *   3. rounds  the leaders are measured again at every point, on fresh memory, so that their
 *              scatter covers drift over the whole run.
 *              Between those, the points in each bracket get rounds of their own, and more points.
 *   4. energy  where there is a counter to read */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "machine/threads.h"
#include "measure/measure.h"
#include "sweep.h"

#include <signal.h>

typedef struct {
    Sampling survey, revisit;
    size_t rounds;       /* the survey included */
    size_t close_rounds; /* before each later round, of the points in a bracket only */
    size_t refinements;
    double slow_s;    /* a rung that is out of the race stops once a call would take this long */
    double longest_s; /* a sweep stops once a leader's call would */
    size_t ceiling_bytes; /* the largest that bandwidths are measured at; 0 for none */
    double energy_s;      /* 0 for no energy */
    double budget_s;
    bool only_ordinary; /* of the modes that copy, only pageable and staged */
    bool first_port;    /* the plain kernel is measured with plain copies too */
} Preset;

typedef enum {
    PRESET_QUICK,
    PRESET_USUAL,
    PRESET_FULL,
    PRESET_ONE_CASE,
    PRESET_WHAT_IF
} PresetKind;
Preset preset_of(PresetKind kind, bool has_gpu);

typedef struct {
    const Machine *machine;
    Preset preset;
    Results *results;
    Results earlier;                   /* what is being resumed, or nothing */
    const volatile sig_atomic_t *stop; /* optional: ends the run after the present case, once set */
    bool budget_stops; /* whether running out of budget is stopping early, or the plan */
    /* Optional. `stage` changes only now and then, and `detail` at each point. */
    void (*progress)(const char *stage, const char *detail, double left_s);

    double start_s;
    size_t wrong_answers;
    bool cut_short; /* by the budget */
    ReferenceShelf shelf;
    CpuTimes cpu_at_start;
    size_t round;

    double load_s[MOST_VARIANTS]; /* what each variant's very first call took beyond a warm one */
} Run;

/* Wrong answers are recorded and counted, and the run goes on. A failure ends it, and so does
 * stopping early, with EXIT_STOPPED. */
bool plan_run(Run *run, const Sweep *sweeps, size_t count, Error *error);

/* The same in parts, for a caller that decides on more sweeps as it goes. The end is due whether
 * or not all is `done`. */
bool plan_begin(Run *run, Error *error);
bool plan_measure(Run *run, const Sweep *sweeps, size_t count, Error *error);
bool plan_end(Run *run, bool done, Error *error);

#endif
