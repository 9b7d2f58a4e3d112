/* Tries a problem at small sizes, to predict what it takes at its own. Nothing of this is stored.
 */
#ifndef PLAN_PILOT_H
#define PLAN_PILOT_H

#include "core/machine/machine.h"
#include "sweep.h"

typedef struct {
    /* Estimates for the problem itself, all 0 if it is too small to have a pilot. */
    double setup_s; /* of its data and its reference */
    double call_s;  /* of the fastest CPU variant */
    double check_s; /* of one answer */

    const BeVariant *fastest;
    double slowdowns[MAX_VARIANTS]; /* each variant's time / the fastest's; 0 if not tried */
} Pilot;

/* Goes up the sweep towards its `measured` position, for about `allowed_s`. */
Pilot pilot_run(const Machine *machine, const Sweep *sweep, double allowed_s);

/* The predicted time for the set-up, one call and its check. */
static inline double pilot_min_s(const Pilot *pilot) {
    return pilot->setup_s + pilot->call_s + pilot->check_s;
}

#endif
