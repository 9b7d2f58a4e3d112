/* One trial of a case: its calls are timed, and the answer is checked before and after. */
#ifndef MEASURE_TRIAL_H
#define MEASURE_TRIAL_H

#include "runner.h"

typedef struct {
    Sampling sampling;
    bool is_first;    /* so the phases are timed too, and the first call finds the threads asleep */
    double allowed_s; /* if the calls turn out too long for this, it makes as few as it can */
    /* A first call this long on the CPU is the only one, if the case is hot. */
    double single_call_s;
} Trial;

/* The row's status says how it went. Only STATUS_OK comes with times. */
Timing measure_trial(const Machine *machine, ProblemData *problem_data, Case what, Trial trial);

#endif
