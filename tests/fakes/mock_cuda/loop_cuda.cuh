// An imitation of bench/commands/try/translator/include/loop_cuda.cuh: a kernel's threads run one
// after another, from the last to the first, so that any reliance on their order shows.
#pragma once

#include <loop.h>

#define __global__
#define __device__
#define __launch_bounds__(threads)

extern "C" void fake_catch_up(void);

static struct { unsigned x, y, z; } threadIdx, blockIdx, blockDim, gridDim;
static bool is_first_of_block;

template <typename Kernel, typename... Arguments>
const char *loop_start(Kernel kernel, const LoopLaunch *launch, Arguments... arguments) {
    blockDim = {launch->threads[0], launch->threads[1], launch->threads[2]};
    gridDim = {launch->blocks[0], launch->blocks[1], launch->blocks[2]};
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    if (threads % 32 != 0 || threads > 256 || blockDim.z > 64 || gridDim.y > 65535 ||
        gridDim.z > 65535 || gridDim.x * gridDim.y * gridDim.z == 0)
        return "invalid configuration argument";
    fake_catch_up();
    for (unsigned b = gridDim.x * gridDim.y * gridDim.z; b-- > 0;) {
        blockIdx = {b % gridDim.x, b / gridDim.x % gridDim.y, b / gridDim.x / gridDim.y};
        for (unsigned t = threads; t-- > 0;) {
            threadIdx = {t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
            is_first_of_block = t + 1 == threads;
            kernel(arguments...);
        }
    }
    return nullptr;
}

static const char *loop_allocate_partials(LoopValue **partials, size_t count) {
    *partials = new LoopValue[count];
    return nullptr;
}

static const char *loop_wait(void *) {
    return nullptr;
}

inline void loop_reduce_block(LoopKind kind, LoopOperator op, LoopValue value, LoopValue *result) {
    *result = is_first_of_block ? value : loop_combine(kind, op, *result, value);
}

template <typename T>
void loop_add_atomically(T *to, T amount) {
    *to += amount;
}
