/* A run's state: its clock, its progress, and how it gets each row. */
#ifndef PLAN_RUN_H
#define PLAN_RUN_H

#include "core/machine/threads.h"
#include "core/measure/runner.h"
#include "pilot.h"
#include "preset.h"
#include "sweep.h"

#include <signal.h>

typedef struct {
    const Machine *machine;
    Preset preset;
    Results *results;
    Results earlier;                   /* what is being resumed, or nothing */
    const volatile sig_atomic_t *stop; /* optional: ends the run after the present case, once set */
    bool budget_stops;                 /* running out of budget ends it with EXIT_STOPPED */
    /* Optional. `stage` changes only now and then, and `detail` at each point. */
    void (*progress)(const char *stage, const char *detail, double left_s);

    /* For `ask`, which must keep to its budget within a point too. */
    double deadline_s;  /* for all the cases of a point; 0 for none */
    const Pilot *pilot; /* optional */
    size_t left_out;    /* cases that might have led, but did not fit */

    double start_s;
    size_t wrong_answers;
    bool cut_short;  /* by the budget */
    bool is_pressed; /* for time, so that what is outside the headline is measured only roughly */
    ReferenceCache references;
    CpuTimes cpu_at_start;
    size_t round;
    double progress_share; /* of the rounds, from 0 to 1 */
    ShortString stage;
    double end_s; /* as estimated when the stage began */

    /* Of each GPU variant: what its very first call took beyond a warm one, and its first plan. */
    double load_s[MAX_VARIANTS], first_plan_s[MAX_VARIANTS];
    double started_s; /* all the time so far that went into what a process does only once */
} Run;

double run_elapsed_s(const Run *run);
/* Whether `needed_s` more would end by `end_s`. All decisions by the clock go through these. A
 * refusal by the first marks the run as cut short; the second is for optional work. */
bool run_has_time(Run *run, double needed_s, double end_s);
bool run_has_spare_time(Run *run, double needed_s, double end_s);
void run_announce(Run *run, ShortString stage, double left_s);

/* One point of one sweep, in one round. Its data is generated once a case has to be measured. */
typedef struct {
    Run *run;
    const Sweep *sweep;
    size_t position, round;
    double single_call_s;        /* a first call this long is the only one; 0 for no limit */
    bool needs_care;             /* its next case's first trial helps to choose the leaders */
    double end_s;                /* of its sweep's survey; 0 outside that */
    int leading_threads;         /* of the CPU's fastest case so far; 0 if not known */
    double plan_s[MAX_VARIANTS]; /* the longest of each GPU variant here */
    ProblemData problem_data;
} SweepPoint;

/* Describes its problem. Close its problem_data even if this fails. */
bool point_open(SweepPoint *point, Error *error);
void point_show(const SweepPoint *point);
/* Gets a case's row and stores it: from an earlier attempt if that has it, and otherwise by
 * measuring, unless `skipped_s`, the time that a call would take, is given. */
bool point_obtain(SweepPoint *point, Case what, double skipped_s, Timing *timing, Error *error);

#endif
