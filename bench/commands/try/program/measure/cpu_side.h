/* The runs on the CPU: as the user builds the program, with the best flags, and by LLVM. */
#ifndef TRY_PROGRAM_MEASURE_CPU_SIDE_H
#define TRY_PROGRAM_MEASURE_CPU_SIDE_H

#include "runs.h"

/* Makes them all, lists the loops, and opens the expected output. It fails if the baseline does. */
bool cpu_side_run(Runs *runs, int threads, Error *error);
/* Compares their outputs, and takes the times of those that are right. That has to wait for a run
 * with wrong clocks, which shows what in the output is a timing. */
bool cpu_side_judge(Runs *runs, Error *error);
/* Runs the user's build again, before a difference is put down to LLVM or the GPU. Its first runs
 * may have agreed by chance, as when a seed comes from the clock's seconds. */
bool cpu_side_repeat(Runs *runs, Error *error);

/* The first run of the offload build. */
static inline Run *cpu_side_profile(Runs *runs) {
    return &runs->runs[runs->findings->profile - runs->findings->runs];
}

#endif
