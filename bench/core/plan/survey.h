/* The first pass along a sweep: every variant at each point, for as long as that is worth it. */
#ifndef PLAN_SURVEY_H
#define PLAN_SURVEY_H

#include "run.h"

bool survey(Run *run, const Sweep *sweep, double end_s, Error *error);

#endif
