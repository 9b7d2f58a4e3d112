/* Measures the stand-ins of a recording's longest library calls, as far as the budget goes. */
#ifndef PLAN_SHAPES_H
#define PLAN_SHAPES_H

#include "results/recording.h"
#include "run.h"

bool shapes_matter(const Recording *recording);
bool shapes_measure(Run *run, const Recording *recording, Error *error);

#endif
