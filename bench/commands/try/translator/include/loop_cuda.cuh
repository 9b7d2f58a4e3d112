// All that the GPU half of a loop needs of CUDA itself. The tests put plain C++ in its place.
#pragma once

#include "loop.h"

#include <cuda_runtime.h>

static const char *loop_cause(cudaError_t error) {
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

template <typename Kernel, typename... Arguments>
const char *loop_start(Kernel kernel, const LoopLaunch *launch, Arguments... arguments) {
    dim3 blocks(launch->blocks[0], launch->blocks[1], launch->blocks[2]);
    dim3 threads(launch->threads[0], launch->threads[1], launch->threads[2]);
    kernel<<<blocks, threads, 0, (cudaStream_t)launch->stream>>>(arguments...);
    return loop_cause(cudaGetLastError());
}

static const char *loop_allocate_partials(LoopValue **partials, size_t count) {
    return loop_cause(cudaHostAlloc(partials, count * sizeof **partials, cudaHostAllocMapped));
}

static const char *loop_wait(void *stream) {
    return loop_cause(cudaStreamSynchronize((cudaStream_t)stream));
}

// Combines the values of a block's threads, which are whole warps, and stores that.
__device__ inline void loop_reduce_block(LoopKind kind, LoopOperator op, LoopValue value,
                                         LoopValue *result) {
    constexpr unsigned WARP = 32;
    __shared__ LoopValue of_warps[WARP];
    unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        LoopValue other;
        other.whole = __shfl_down_sync(~0U, (long long)value.whole, distance);
        value = loop_combine(kind, op, value, other);
    }
    if (thread % WARP == 0)
        of_warps[thread / WARP] = value;
    __syncthreads();
    if (thread == 0) {
        for (unsigned warp = 1; warp < blockDim.x * blockDim.y * blockDim.z / WARP; warp++)
            value = loop_combine(kind, op, value, of_warps[warp]);
        *result = value;
    }
    __syncthreads();
}

// For types with no atomic add of their own: swaps the word that holds it, until nobody interferes.
template <typename Word, typename T>
__device__ void loop_add_by_swapping(T *to, T amount) {
    size_t offset = (size_t)to % sizeof(Word);
    Word *word = (Word *)((char *)to - offset), seen = *word, expected;
    do {
        Word wanted = expected = seen;
        T value;
        memcpy(&value, (char *)&wanted + offset, sizeof value);
        value += amount;
        memcpy((char *)&wanted + offset, &value, sizeof value);
        seen = atomicCAS(word, expected, wanted);
    } while (seen != expected);
}

template <typename T>
__device__ void loop_add_atomically(T *to, T amount) {
    if constexpr (sizeof(T) == 8)
        atomicAdd((unsigned long long *)to, (unsigned long long)amount);
    else if constexpr (sizeof(T) == 4)
        atomicAdd(to, amount);
    else
        loop_add_by_swapping<unsigned>(to, amount);
}

__device__ inline void loop_add_atomically(double *to, double amount) {
#if __CUDA_ARCH__ >= 600
    atomicAdd(to, amount);
#else
    loop_add_by_swapping<unsigned long long>(to, amount);
#endif
}
