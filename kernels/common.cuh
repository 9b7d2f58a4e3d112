// What every CUDA file needs: error text, sizes, and a few facts about the open device.
#pragma once

#include "shapes.h"

#include <algorithm>
#include <cuda_runtime.h>

constexpr int WARP = 32;
constexpr unsigned WHOLE_WARP = 0xFFFFFFFF;

inline const char *cause(cudaError_t error) {
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

// Whether the launches so far were accepted. A fault inside a kernel shows at the next wait.
inline const char *launch_failure() {
    return cause(cudaGetLastError());
}

inline cudaStream_t stream_of(const BeCall *call) {
    return static_cast<cudaStream_t>(call->stream);
}

template <typename T>
T *buffer(const BeCall *call, int index) {
    return static_cast<T *>(call->buffers[index]);
}

template <typename Shape>
const Shape &shape_of(const BeCall *call) {
    return *static_cast<const Shape *>(call->problem->shape);
}

__host__ __device__ constexpr size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

inline unsigned blocks_for(size_t things, size_t things_a_block) {
    return static_cast<unsigned>(divide_up(things, things_a_block));
}

// Sixteen bytes, which one thread loads or stores with one instruction.
template <typename T>
struct alignas(16) Packet {
    static constexpr int SIZE = 16 / sizeof(T);
    T values[SIZE];
};

inline bool packet_aligned(const void *address) {
    return reinterpret_cast<uintptr_t>(address) % 16 == 0;
}

// Every lane gets the warp's sum.
template <typename T>
__device__ T warp_sum(T value) {
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

template <typename T>
constexpr unsigned dtypes_of() {
    return sizeof(T) == 4 ? BE_F32 | BE_TF32 : BE_F64;
}

template <size_t COUNT>
void add_variants(BeRegistrar *registrar, const BeVariant (&variants)[COUNT]) {
    registrar->add_variants(registrar, variants, COUNT);
}

struct DeviceLimits {
    int multiprocessors, major;
    size_t shared_bytes; // the most that a block can ask for
};
const DeviceLimits &device_limits();

void matmul_register(BeRegistrar *registrar);
void dot_register(BeRegistrar *registrar);
void sort_register(BeRegistrar *registrar);
void tree_register(BeRegistrar *registrar);
void mlp_register(BeRegistrar *registrar);
void intensity_register(BeRegistrar *registrar);
void branch_register(BeRegistrar *registrar);
