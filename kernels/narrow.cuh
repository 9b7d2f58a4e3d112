// The narrow types, and the wider ones that their products are summed in.
#pragma once

#include "common.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using Bf16 = __nv_bfloat16;
using I8 = signed char;
constexpr unsigned NARROW_DTYPES = BE_BF16 | BE_F16 | BE_I8;

template <typename T>
using Sum = std::conditional_t<sizeof(T) == 1, int, std::conditional_t<sizeof(T) == 2, float, T>>;

template <typename T>
__device__ Sum<T> widened(T value) {
    return value;
}

__device__ inline float widened(Bf16 value) {
    return __bfloat162float(value);
}

__device__ inline float widened(__half value) {
    return __half2float(value);
}

// Calls `body` with a value of the call's narrow type.
template <typename Body>
const char *with_narrow(const BeCall *call, Body body) {
    switch (call->problem->dtype) {
    case BE_BF16:
        return body(Bf16{});
    case BE_F16:
        return body(__half{});
    case BE_I8:
        return body(I8{});
    default:
        return "no kernel has this type";
    }
}
