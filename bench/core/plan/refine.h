/* Adds points where they can narrow a curve's brackets. */
#ifndef PLAN_REFINE_H
#define PLAN_REFINE_H

#include "leaders.h"

/* A win by less than this share may yet turn into a tie, so the plan treats it as one. */
#define DRIFT_MARGIN 0.02

/* Whether the sweep's bracket in that mode is one of the main table's. Those get most of the time.
 */
bool is_in_headline(const Sweep *sweep, Mode mode);
/* Halves each gap that is worth it, once: in the headline's brackets, or in `all`. */
bool refine(Run *run, const Sweep *sweep, const Curve *curve, bool all, Error *error);

#endif
