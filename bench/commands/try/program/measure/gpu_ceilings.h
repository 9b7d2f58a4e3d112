/* Whether there is a GPU, and the best that it or a recorded one can do. */
#ifndef TRY_PROGRAM_MEASURE_GPU_CEILINGS_H
#define TRY_PROGRAM_MEASURE_GPU_CEILINGS_H

#include "core/machine/machine.h"
#include "findings.h"

/* Sets `no_gpu` and `ceilings`. `recorded` is the folder of --machine, or NULL. Call it before any
 * OpenMP thread starts. */
bool gpu_ceilings_find(const MachineChoices *choices, const char *recorded, Findings *findings,
                       Error *error);

#endif
