#include <breakeven.h>

// A thread for each cell. The cache serves the neighbours.
__global__ void step(const float *in, float *out, size_t edge) {
    size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= edge || y >= edge)
        return;
    size_t i = y * edge + x;
    bool inner = x > 0 && y > 0 && x + 1 < edge && y + 1 < edge;
    out[i] = inner ? 0.25F * (in[i - 1] + in[i + 1] + in[i - edge] + in[i + edge]) : in[i];
}

extern "C" const char *on_gpu(const BeCall *call) {
    size_t edge = call->problem->items;
    dim3 block(64, 4), grid((edge + block.x - 1) / block.x, (edge + block.y - 1) / block.y);
    step<<<grid, block, 0, (cudaStream_t)call->stream>>>((const float *)call->buffers[0],
                                                         (float *)call->buffers[1], edge);
    return be_launch_failure();
}
