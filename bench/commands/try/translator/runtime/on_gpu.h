/* One run of a nest as a kernel. */
#ifndef RUNTIME_ON_GPU_H
#define RUNTIME_ON_GPU_H

#include "commands/try/translator/include/loop.h"

typedef struct {
    unsigned threads; /* in a block */
    unsigned width; /* how many of them lie along the innermost parallel loop, if it is that long */
    unsigned turns; /* iterations that each takes */
} LaunchShape;

/* The launch's pointers are the GPU's by now. It waits only if there are totals to bring back. */
const char *on_gpu_run(const LoopGpu *gpu, size_t loop, LoopLaunch *launch, LaunchShape shape);

#endif
