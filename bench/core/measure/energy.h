/* A way of timing: the power that a side draws while one case runs over and over. */
#ifndef MEASURE_ENERGY_H
#define MEASURE_ENERGY_H

#include "runner.h"

bool energy_is_readable(BeSide side);

/* Adds a row to the results, and notes what the GPU's sensors say while it is hot. The GPU's
 * figure is the board's, and the CPU's its packages': neither includes the other side. */
bool energy_measure(const Machine *machine, ProblemData *problem_data, Case what, double seconds,
                    Results *results, Error *error);

#endif
