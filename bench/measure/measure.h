/* Times one case, with its answer checked before and after. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "trial.h"

/* The row for a case, with nothing measured yet. */
Timing timing_for(const Instance *instance, Case what);

/* The case that a row came from. Its variant is NULL if this program has none such. */
Case case_of_timing(const Machine *machine, const BeWorkload *workload, const Timing *timing);

/* Leaves a checked answer in the instance's host buffers. Returns NULL, or why not. */
const char *measure_call_once(const Machine *machine, Instance *instance, Case what);

/* The row's status says how it went. Only STATUS_OK comes with times. */
Timing measure_case(const Machine *machine, Instance *instance, Case what, Sampling sampling,
                    bool with_phases);

#endif
