#include "plain_run.h"

#include "commands/try/function/runtime/on_gpu.h"

static const LoopGpu *present;
static void *present_stream;
static const char *failure;

void plain_begin(const LoopGpu *gpu, void *stream) {
    present = gpu;
    present_stream = stream;
    failure = NULL;
}

const char *plain_end(void) {
    return failure;
}

void loop_run(size_t loop, LoopLaunch *launch) {
    launch->stream = present_stream;
    if (!failure)
        failure = on_gpu_run(present, loop, launch, (LaunchShape){256, 256, 1});
}

/* Their host code only hands the GPU's pointers on. */
void loop_use(LoopUse use, const char *place, const void *pointer) {
    (void)use, (void)place, (void)pointer;
}
