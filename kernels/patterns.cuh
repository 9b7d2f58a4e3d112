// What the patterns' kernels share.
#pragma once

#include "common.cuh"

constexpr unsigned REALS = BE_F32 | BE_F64;
constexpr int THREADS = 256;

__device__ inline size_t thread_number() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline size_t thread_count() {
    return size_t{gridDim.x} * blockDim.x;
}

// For a kernel whose threads stride over the items: as many blocks as the GPU holds at once. Any
// more would start when those end, and then have it nearly to themselves.
constexpr unsigned MAX_BLOCKS = 2048;
template <auto KERNEL>
unsigned grid_stride_blocks(const BeCall *call, size_t items, size_t items_per_block) {
    static const size_t at_once = [] {
        int blocks = 1;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, KERNEL, THREADS, 0);
        return blocks;
    }();
    return static_cast<unsigned>(std::min<size_t>(
        {divide_up(items, items_per_block), at_once * gpu_of(call).multiprocessors, MAX_BLOCKS}));
}

// Every thread of a block of THREADS gets their sum.
__device__ inline double block_sum(double value) {
    __shared__ double of_warps[THREADS / WARP];
    value = warp_sum(value);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    value = 0;
    for (double sum : of_warps)
        value += sum;
    return value;
}

// Calls consume(value) for each of a thread's share, reading whole packets where it can.
template <typename T, typename Consume>
__device__ void for_each_value(const T *values, size_t count, Consume consume) {
    constexpr int SIZE = Packet<T>::SIZE;
    size_t packets = reinterpret_cast<uintptr_t>(values) % 16 == 0 ? count / SIZE : 0;
#pragma unroll 4
    for (size_t i = thread_number(); i < packets; i += thread_count()) {
        Packet<T> packet = reinterpret_cast<const Packet<T> *>(values)[i];
        for (T value : packet.values)
            consume(value);
    }
    for (size_t i = packets * SIZE + thread_number(); i < count; i += thread_count())
        consume(values[i]);
}

// For `open`: CUB's older versions count in ints, and round a count up to whole tiles.
inline const char *exceeds_cub_limit(const BeCall *call) {
    return call->problem->items > INT32_MAX - (1U << 20) ? "CUB is given a 32-bit count" : nullptr;
}
