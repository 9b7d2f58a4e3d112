/* The GPU's half of a trial: its memory, and the loop that plays a schedule. */
#ifndef MEASURE_GPU_H
#define MEASURE_GPU_H

#include "trial.h"

Setback gpu_open(Trial *trial);
void gpu_close(Trial *trial);
/* Releases what the modes have set up for an instance. */
void gpu_forget(Instance *instance);

/* For a Subject whose context is the trial: one call, and what precedes one, off the clock, in
 * managed mode or with buffers to restore. */
const char *gpu_play(void *context);
const char *gpu_prepare(void *context);

/* Off the clock: fetches outputs that stayed on the GPU, and looks at the guard bytes on the
 * device. */
const char *gpu_collect(Trial *trial, bool *guarded);
/* A separate pass, with a wait after each phase. Gives the medians of upload, compute, download. */
const char *gpu_time_phases(Trial *trial, size_t passes, double phases_s[3]);

#endif
