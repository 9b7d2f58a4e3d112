/* Where to add points so that a curve's brackets narrow. */
#ifndef PLAN_REFINE_H
#define PLAN_REFINE_H

#include "analysis/curves.h"

typedef struct {
    size_t position;
    const Point *below, *above; /* its measured neighbours in these modes */
    bool modes[MODE_COUNT];
} Refinement;

enum { MOST_REFINEMENTS = 2 * MODE_COUNT };

/* Whether more rounds of either side at this point could move that mode's bracket. */
typedef struct {
    bool cpu, gpu;
} Doubt;
Doubt refine_doubt(const Curve *curve, const Point *point, Mode mode);

/* Returns how many it proposes; none once every bracket is narrow or cannot be cut further. */
size_t refine_curve(const Curve *curve, Refinement refinements[MOST_REFINEMENTS]);

#endif
