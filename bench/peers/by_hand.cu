// Plain CUDA: a thread for each iteration, and blocks of 256.
#include "by_hand.h"

constexpr int THREADS = 256;

static int blocks_for(const BeCall *call) {
    return int((call->count + THREADS - 1) / THREADS);
}

static cudaStream_t stream_of(const BeCall *call) {
    return (cudaStream_t)call->stream;
}

static __global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += a * x[i];
}

const char *saxpy_on_gpu(const BeCall *call) {
    saxpy<<<blocks_for(call), THREADS, 0, stream_of(call)>>>(
        call->count, 2.5F, (float *)call->buffers[0], (float *)call->buffers[1]);
    return be_launch_failure();
}

static __global__ void heat(int n, float alpha, const float *__restrict__ u,
                            float *__restrict__ next) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    int at = i * n + j;
    if (i > 0 && j > 0 && i < n - 1 && j < n - 1)
        next[at] = u[at] + alpha * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at]);
}

const char *heat_on_gpu(const BeCall *call) {
    int n = call->count;
    dim3 threads(32, 8), blocks((n + 31) / 32, (n + 7) / 8);
    for (int step = 0; step < HEAT_STEPS; step++)
        heat<<<blocks, threads, 0, stream_of(call)>>>(n, 0.2F, (float *)call->buffers[step % 2],
                                                      (float *)call->buffers[1 - step % 2]);
    return be_launch_failure();
}

static __global__ void nbody(int n, float softening, const float *__restrict__ x,
                             const float *__restrict__ y, const float *__restrict__ z,
                             const float *__restrict__ mass, float3 *acceleration) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float3 sum = {};
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float squared = dx * dx + dy * dy + dz * dz + softening;
        float strength = mass[j] / (squared * sqrtf(squared));
        sum = {sum.x + strength * dx, sum.y + strength * dy, sum.z + strength * dz};
    }
    acceleration[i] = sum;
}

const char *nbody_on_gpu(const BeCall *call) {
    void *const *buffers = call->buffers;
    nbody<<<blocks_for(call), THREADS, 0, stream_of(call)>>>(
        call->count, 0.01F, (float *)buffers[0], (float *)buffers[1], (float *)buffers[2],
        (float *)buffers[3], (float3 *)buffers[4]);
    return be_launch_failure();
}

static __global__ void sparse(int n, const int *__restrict__ starts,
                              const int *__restrict__ columns, const double *__restrict__ values,
                              const double *__restrict__ x, double *y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

const char *sparse_on_gpu(const BeCall *call) {
    void *const *buffers = call->buffers;
    sparse<<<blocks_for(call), THREADS, 0, stream_of(call)>>>(
        call->count, (int *)buffers[0], (int *)buffers[1], (double *)buffers[2],
        (double *)buffers[3], (double *)buffers[4]);
    return be_launch_failure();
}

static __device__ float uniform(uint32_t counter) {
    counter = (counter ^ counter >> 16) * 0x7FEB352DU;
    counter = (counter ^ counter >> 15) * 0x846CA68BU;
    return ((float)(int)(counter >> 9) + 0.5F) / (1 << 23);
}

static __global__ void monte_carlo(int n, double *total) {
    __shared__ float sums[THREADS];
    float sum = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float normal = sqrtf(-2 * logf(uniform(2 * i))) * cosf(6.2831853F * uniform(2 * i + 1));
        sum += fmaxf(100 * expf(0.01F + 0.2F * normal) - 105, 0);
    }
    sums[threadIdx.x] = sum;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, sums[0]);
}

const char *monte_carlo_on_gpu(const BeCall *call) {
    static double *total;
    double payoffs = 0;
    if (!total)
        cudaMalloc(&total, sizeof *total);
    cudaMemsetAsync(total, 0, sizeof *total, stream_of(call));
    monte_carlo<<<min(blocks_for(call), 1024), THREADS, 0, stream_of(call)>>>(call->count, total);
    cudaMemcpyAsync(&payoffs, total, sizeof payoffs, cudaMemcpyDeviceToHost, stream_of(call));
    cudaStreamSynchronize(stream_of(call));
    *result_of(call) = exp(-0.03) * payoffs / call->count;
    return be_launch_failure();
}
