/* Each loop's time, from the runs that timed it. */
#ifndef TRY_PROGRAM_MEASURE_LOOP_TIMES_H
#define TRY_PROGRAM_MEASURE_LOOP_TIMES_H

#include "runs.h"

/* Starts the findings' loops, in the offload build's order. */
bool loops_list(Findings *findings, const Exchange *profile, Error *error);

/* These take a run whose output was right. A loop keeps its least time on the CPU, and the time
 * that it had in the last run that put it on the GPU. */
bool loops_take_cpu_times(const Runs *runs, const Run *run, Error *error);
void loops_take_gpu_times(Findings *findings, const Run *run);

void loops_sort_hottest_first(Findings *findings);

#endif
