#include <breakeven.h>

__global__ void kernel(const float *x, float *y, size_t first, size_t count) {
    size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count)
        y[first + i] += 2.5F * x[first + i];
}

// The buffers are on the GPU by now. Queue the work in call->stream, and do not wait for it.
extern "C" const char *on_gpu(const BeCall *call) {
    kernel<<<(call->count + 255) / 256, 256, 0, (cudaStream_t)call->stream>>>(
        (const float *)call->buffers[0], (float *)call->buffers[1], call->first, call->count);
    return be_launch_failure();
}
