/* All the runs of a built program, in their order. */
#ifndef TRY_PROGRAM_MEASURE_MEASURE_H
#define TRY_PROGRAM_MEASURE_MEASURE_H

#include "runs.h"

/* `findings` has only what gpu_ceilings_find has set; free its `loops` afterwards. 0 threads are as
 * many as may be used. The budget of time counts from `start_s`. */
bool program_measure(RunSettings settings, int threads, double start_s, Findings *findings,
                     Error *error);

#endif
