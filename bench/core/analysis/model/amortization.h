/* How many calls repay what is paid once. */
#ifndef ANALYSIS_MODEL_AMORTIZATION_H
#define ANALYSIS_MODEL_AMORTIZATION_H

#include "machine_model.h"

/* The fewest calls that repay a one-off cost, if each saves `saving_s`. Infinite if no number does,
 * and NaN if either is unknown. */
double calls_to_repay(double cost_s, double saving_s);
/* The calls on data that stays on the GPU that repay one round trip in `mode`. */
double calls_to_repay_transfer(const Point *point, Mode mode);
/* Likewise, the calls in `mode` that repay the one-off costs. */
double calls_to_repay_start(const MachineModel *model, const Point *point, Mode mode);
/* Resident calls must repay the one round trip that their data still makes, too. */
double resident_calls_to_repay_all(const MachineModel *model, const Point *point);
/* The one-off costs: the context, libraries if used, allocation, pinning, the first launch, and one
 * trip of whatever --keep leaves on the GPU. */
double start_cost_s(const MachineModel *model, const Point *point, Mode mode);
/* For a call that makes `steps` steps: the fewest steps that repay its copies. */
double steps_to_repay_transfer(const Point *point, Mode mode, size_t steps);

#endif
