// What every CUDA file needs: error text, sizes, and a few facts about the open device.
#pragma once

#include "device.h"

#include <algorithm>
#include <cuda_runtime.h>
#include <type_traits>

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

inline unsigned blocks_for(size_t items, size_t items_per_block) {
    return static_cast<unsigned>(divide_up(items, items_per_block));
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

template <typename T>
__device__ void add_atomically(T *sum, T value) {
    atomicAdd(sum, value);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600 // no atomic addition of doubles yet
template <>
__device__ inline void add_atomically(double *sum, double value) {
    auto *bits = reinterpret_cast<unsigned long long *>(sum);
    for (unsigned long long seen = *bits, expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomicCAS(bits, seen, __double_as_longlong(__longlong_as_double(seen) + value));
    }
}
#endif

// Every lane gets the warp's sum.
template <typename T>
__device__ T warp_sum(T value) {
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

// Several sums over the warp at once: lane l gets that of values[l * COUNT / WARP]. At each stage a
// lane keeps half of its values and trades the other half, which takes far fewer shuffles than
// COUNT separate sums would.
template <int COUNT>
__device__ float warp_sums(float (&values)[COUNT], unsigned lane) {
    constexpr int GROUP = WARP / COUNT;
#pragma unroll
    for (int half = COUNT / 2; half > 0; half /= 2) {
        bool upper = lane & (GROUP * half);
#pragma unroll
        for (int j = 0; j < half; j++) {
            float given = upper ? values[j] : values[j + half];
            float kept = upper ? values[j + half] : values[j];
            values[j] = kept + __shfl_xor_sync(WHOLE_WARP, given, GROUP * half);
        }
    }
    for (int distance = GROUP / 2; distance > 0; distance /= 2)
        values[0] += __shfl_xor_sync(WHOLE_WARP, values[0], distance);
    return values[0];
}

// The types that a C++ type holds. One that is not listed here does not compile.
template <typename T>
struct Holds;
template <>
struct Holds<float> : std::integral_constant<unsigned, BE_F32 | BE_TF32> {};
template <>
struct Holds<double> : std::integral_constant<unsigned, BE_F64> {};

// Calls `body` with a zero of the type that holds the call's reals.
template <typename Body>
const char *with_real(const BeCall *call, Body body) {
    if (call->problem->dtype & Holds<float>::value)
        return body(0.0F);
    return call->problem->dtype & Holds<double>::value ? body(0.0) : "no kernel has this type";
}

template <size_t COUNT>
void add_variants(BeRegistrar *registrar, const BeVariant (&variants)[COUNT]) {
    registrar->add_variants(registrar, variants, COUNT);
}

inline const DeviceInfo &gpu_of(const BeCall *call) {
    return call->device->info;
}

// A block gets more than 48 KiB only if its kernel has asked for that, once.
template <auto KERNEL>
bool allow_all_shared_memory(const DeviceInfo &gpu) {
    static const cudaError_t error = cudaFuncSetAttribute(
        KERNEL, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(gpu.shared_bytes));
    return error == cudaSuccess;
}

// Each adds its workloads' variants.
#define WORKLOAD(name, bits) void name##_register(BeRegistrar *registrar);
#include "workloads/list.h"
#undef WORKLOAD
