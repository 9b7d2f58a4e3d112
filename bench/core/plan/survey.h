/* Measures a sweep at geometrically growing sizes, until its calls get too long, its speed-ups
 * level off, or its time or the memory runs out. */
#ifndef PLAN_SURVEY_H
#define PLAN_SURVEY_H

#include "case_selection.h"

/* How far a survey has come. All zero at first. */
typedef struct {
    CaseSelection selection;
    size_t next; /* position */
    bool is_done;

    /* What its latest points showed. */
    double best_s[MODE_COUNT], work, bytes, took_s;
    double lead, lead_before; /* the speed-up with tuned copies, at the last two */
    size_t flat_steps;
} Survey;

/* Only while calls are short, and no later than `end_s`. Most crossings lie there. */
bool survey_short_calls(Run *run, const Sweep *sweep, Survey *survey, double end_s, Error *error);
/* All that is left, as far as it fits before `end_s`. */
bool survey_rest(Run *run, const Sweep *sweep, Survey *survey, double end_s, Error *error);

#endif
