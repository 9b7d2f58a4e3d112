/* The plan behind `ask`: one case until its verdict is clear, and then, briefly, the changes to it
 * that could turn the verdict. */
#ifndef PLAN_QUESTION_H
#define PLAN_QUESTION_H

#include "plan.h"

typedef struct {
    Sweep asked;   /* a single point; its rows come first in the results */
    Sweep along;   /* through it, where that can be */
    Sweep towards; /* along its natural axis, for the pilot */
    Pilot pilot;
    bool saves;                  /* the output, which takes one more checked call */
    bool has_parts;              /* loops, which are timed one by one afterwards */
    double parts_s, reserved_s;  /* for that, and for both */
    bool swept;                  /* the user asked for all of `along` */
    bool has_model, keeps_model; /* has_model: one that is copied on every call */
    Situation situation;
    double calls; /* NaN if not given. All is measured warm; the answer adds the one-off costs. */
    size_t asked_rows; /* once it has run */
} Question;

/* Checks the request and measures nothing. `axis` is that of --sweep, or NULL. */
bool question_prepare(const Job *job, const char *axis, Question *question, Error *error);
/* Runs the pilot, and returns the least time from the run's start in which an answer can be had. */
double question_run_pilot(Run *run, Question *question);
bool question_run(Run *run, Question *question, Error *error);

/* The pilot's share of the budget. */
#define PILOT_SHARE 0.1
/* The least time that an answer needs: one checked call on the CPU, and the checks of the GPU's
 * calls, whose own times are not known yet. */
double question_min_s(const Run *run, const Pilot *pilot);

#endif
