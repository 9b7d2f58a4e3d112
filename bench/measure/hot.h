/* A way of timing: calls back to back, with the answer checked before and after. */
#ifndef MEASURE_HOT_H
#define MEASURE_HOT_H

#include "runner.h"

/* The row's status says how it went. Only STATUS_OK comes with times. If the calls turn out too
 * long for `allowed_s`, it makes as few as it can. */
Timing measure_hot(const Machine *machine, Fixture *fixture, Case what, Sampling sampling,
                   bool with_phases, double allowed_s);

#endif
