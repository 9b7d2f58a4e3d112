/* A way of timing: calls back to back, with the answer checked before and after. */
#ifndef MEASURE_HOT_H
#define MEASURE_HOT_H

#include "runner.h"

/* The row's status says how it went. Only STATUS_OK comes with times. */
Timing measure_hot(const Machine *machine, Fixture *fixture, Case what, Sampling sampling,
                   bool with_phases);

#endif
