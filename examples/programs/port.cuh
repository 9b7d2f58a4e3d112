// What the three CUDA ports share: errors, memory, a clock and reductions.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>

constexpr int BLOCK = 256;

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

inline unsigned blocks_for(long count) {
    return static_cast<unsigned>((count + BLOCK - 1) / BLOCK);
}

inline double seconds_now() {
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}

template <typename T>
T *device_zeros(size_t count) {
    T *memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    check(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

// Waits for the kernels so far, and leaves zeros for the next reduction.
template <typename T>
T take_from_device(T *result) {
    T value;
    check(cudaGetLastError());
    check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    check(cudaMemset(result, 0, sizeof value));
    return value;
}

__device__ inline long thread_index() {
    return long{blockIdx.x} * BLOCK + threadIdx.x;
}

// Every thread of the block must call this.
template <typename Combine>
__device__ double reduce_to_first_thread(double value, Combine combine) {
    using Reduce = cub::BlockReduce<double, BLOCK>;
    __shared__ typename Reduce::TempStorage storage;
    __syncthreads(); // an earlier call may still be reading the storage
    return Reduce(storage).Reduce(value, combine);
}

__device__ inline void add_to(double *total, double value) {
    value = reduce_to_first_thread(value, [](double a, double b) { return a + b; });
    if (threadIdx.x == 0)
        atomicAdd(total, value);
}

// Doubles that are not negative are in the same order as their bits.
__device__ inline void raise_to(double *largest, double value) {
    value = reduce_to_first_thread(value, [](double a, double b) { return fmax(a, b); });
    if (threadIdx.x == 0)
        atomicMax(reinterpret_cast<long long *>(largest), __double_as_longlong(value));
}
