#ifndef TRY_PROGRAM_RUNTIME_CHECK_H
#define TRY_PROGRAM_RUNTIME_CHECK_H

#include "region_call.h"
#include "rounding.h"

/* Runs a region on the CPU, and counts its work. With `on_gpu_too` it is run on the GPU from the
 * same inputs, and the results are compared. Either way, memory is left with the CPU's.
 * Returns how far the region's clocks jumped, in nanoseconds. */
int64_t be_sample_region(const RegionCall *original, LoopSample *sample, bool on_gpu_too);

/* Chooses how noisy code rounds in each of its runs. Run 0 has no noise. */
enum { NOISY_RUNS = 32 };
void be_set_noise(int run);

/* It starts as zeros for each result. */
typedef struct {
    size_t differing;
    int fruitless_runs;
} Progress;
/* Whether to widen the slack once more, after `runs` noisy runs in all. */
bool be_wants_noisy_run(Progress *progress, int runs, Tally tally);

#endif
