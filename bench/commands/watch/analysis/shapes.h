/* Measures the proxy workloads of a recording's longest library calls, as far as the budget
 * goes. */
#ifndef WATCH_ANALYSIS_SHAPES_H
#define WATCH_ANALYSIS_SHAPES_H

#include "commands/watch/recording.h"
#include "core/plan/run.h"

bool shapes_worth_measuring(const Recording *recording);
bool shapes_measure(Run *run, const Recording *recording, Error *error);

#endif
