#include <breakeven.h>

constexpr int WARP = 32, WARPS = 8;

// A warp for each body, as a thread for each would leave most of the GPU idle below 100,000.
__global__ void pull_on(const float *x, size_t n, float *accelerations, size_t first,
                        size_t count) {
    const float *y = x + n, *z = y + n, *mass = z + n;
    size_t i = first + size_t{blockIdx.x} * WARPS + threadIdx.y;
    if (i >= first + count)
        return;
    float sums[3] = {};
    for (size_t j = threadIdx.x; j < n; j += WARP) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
        float pull = mass[j] * inverse * inverse * inverse;
        sums[0] += pull * dx;
        sums[1] += pull * dy;
        sums[2] += pull * dz;
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            sums[axis] += __shfl_down_sync(~0U, sums[axis], distance);
        if (threadIdx.x == 0)
            accelerations[3 * i + axis] = sums[axis];
    }
}

extern "C" const char *on_gpu(const BeCall *call) {
    pull_on<<<(call->count + WARPS - 1) / WARPS, dim3(WARP, WARPS), 0,
              (cudaStream_t)call->stream>>>((const float *)call->buffers[0], call->problem->items,
                                            (float *)call->buffers[1], call->first, call->count);
    return be_launch_failure();
}
