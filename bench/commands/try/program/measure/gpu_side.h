/* The runs that count and check the loops, and then time the program with the GPU. */
#ifndef TRY_PROGRAM_MEASURE_GPU_SIDE_H
#define TRY_PROGRAM_MEASURE_GPU_SIDE_H

#include "runs.h"

/* Follows cpu_side_run, and judges its runs too. Runs that are not needed for an answer are made
 * only before `deadline_s`. Sets `sampled` to a run like the fastest that sampled its host code, or
 * NULL. */
bool gpu_side_run(Runs *runs, double deadline_s, const Run **sampled, Error *error);

#endif
