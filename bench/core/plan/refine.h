/* Adds points where they can narrow a curve's brackets. */
#ifndef PLAN_REFINE_H
#define PLAN_REFINE_H

#include "leaders.h"

/* A win by less than this share may yet turn into a tie, so the plan treats it as one. */
#define DRIFT_MARGIN 0.02

/* Halves each gap that is worth it, once. */
bool refine(Run *run, const Sweep *sweep, const Curve *curve, Error *error);

#endif
