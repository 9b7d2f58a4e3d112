#include "on_gpu.h"

#include "support/error.h"

enum { MAX_THREADS_ALONG_Z = 64, MAX_BLOCKS_ALONG_X = 1 << 22, MAX_BLOCKS_ALONG_Y = 65535 };

/* x is the innermost parallel loop. Returns how many there are. */
static unsigned counts_along_axes(const LoopLaunch *launch, int64_t counts[3]) {
    unsigned axes = 0;
    counts[0] = counts[1] = counts[2] = 1;
    for (unsigned level = LOOP_DEPTH; level-- > 0;)
        if (launch->parallel >> level & 1)
            counts[axes++] = launch->ranges[level].count;
    return axes;
}

/* A short loop leaves its threads to the next one out. Those that none has use for go along x. */
static void choose_threads(unsigned threads[3], const int64_t counts[3], LaunchShape shape) {
    const unsigned most[3] = {shape.width, shape.threads, MAX_THREADS_ALONG_Z};
    unsigned left = shape.threads;
    for (unsigned axis = 0; axis < 3; axis++)
        for (threads[axis] = 1;
             left > 1 && threads[axis] < most[axis] && threads[axis] < counts[axis]; left /= 2)
            threads[axis] *= 2;
    threads[0] *= left;
}

static void choose_grid(LoopLaunch *launch, LaunchShape shape) {
    int64_t counts[3], room = launch->total_count ? LOOP_MAX_BLOCKS : INT64_MAX;
    unsigned outermost = counts_along_axes(launch, counts) - 1;
    choose_threads(launch->threads, counts, shape);
    for (unsigned axis = 0; axis < 3; axis++) {
        int64_t each = (int64_t)launch->threads[axis] * (axis == outermost ? shape.turns : 1);
        int64_t blocks = (counts[axis] + each - 1) / each;
        int64_t most = axis == 0 ? MAX_BLOCKS_ALONG_X : MAX_BLOCKS_ALONG_Y;
        blocks = blocks < most ? blocks : most;
        blocks = blocks < room ? blocks : room;
        launch->blocks[axis] = blocks > 0 ? (unsigned)blocks : 1;
        room /= launch->blocks[axis];
    }
}

const char *on_gpu_run(const LoopGpu *gpu, size_t loop, LoopLaunch *launch, LaunchShape shape) {
    static LoopValue *partials;
    choose_grid(launch, shape);
    if (launch->total_count == 0)
        return gpu->kernels[loop](launch);
    if (!partials)
        RETURN_IF_FAILED(
            gpu->allocate_partials(&partials, (size_t)LOOP_MAX_BLOCKS * LOOP_MAX_TOTALS));
    launch->partials = partials;
    RETURN_IF_FAILED(gpu->kernels[loop](launch));
    RETURN_IF_FAILED(gpu->wait(launch->stream));
    size_t blocks = (size_t)launch->blocks[0] * launch->blocks[1] * launch->blocks[2];
    for (size_t t = 0; t < launch->total_count; t++) {
        LoopTotal total = launch->totals[t];
        for (size_t block = 0; block < blocks; block++)
            total.value = loop_combine(total.kind, total.op, total.value,
                                       partials[block * launch->total_count + t]);
        launch->totals[t] = total;
    }
    return NULL;
}
