// What the CUDA that `try` writes is made of, and what makes a body in C mean the same in C++.
#pragma once

#include <loop_cuda.cuh>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <type_traits>

// C's float u[n][m], whose rows C++ cannot have of a length that varies.
template <typename T, int Rank>
struct LoopRows {
    T *start;
    int extents[Rank - 1]; // all but the first

    template <typename Index>
    __device__ auto operator[](Index i) const {
        if constexpr (Rank == 2) {
            return start + (long long)i * extents[0];
        } else {
            LoopRows<T, Rank - 1> rows{start};
            long long elements = extents[0];
            for (int d = 1; d < Rank - 1; d++)
                elements *= rows.extents[d - 1] = extents[d];
            rows.start += (long long)i * elements;
            return rows;
        }
    }

    __device__ operator LoopRows<const T, Rank>() const {
        LoopRows<const T, Rank> rows{start};
        for (int d = 0; d < Rank - 1; d++)
            rows.extents[d] = extents[d];
        return rows;
    }
};

struct LoopGrid {
    LoopRange ranges[LOOP_DEPTH];
    LoopValue *partials;
};

static LoopGrid loop_grid_of(const LoopLaunch *launch) {
    return {{launch->ranges[0], launch->ranges[1], launch->ranges[2]}, launch->partials};
}

// The innermost parallel loop lies along x, so that neighbouring threads read neighbouring memory.
// The others lie along y and z, and one that is not parallel is run whole by each thread.
template <unsigned Parallel, unsigned Level, typename Index>
struct LoopAxis {
    using Counter = std::conditional_t<sizeof(Index) == 8, size_t, unsigned>;
    static constexpr bool is_parallel = Parallel >> Level & 1;
    static constexpr unsigned axis = (Parallel >> (Level + 1) & 1) + (Parallel >> (Level + 2) & 1);

    template <typename Triple>
    static __device__ Counter along(Triple triple) {
        return axis == 0 ? triple.x : axis == 1 ? triple.y : triple.z;
    }
    static __device__ Counter first() {
        return is_parallel ? along(blockIdx) * along(blockDim) + along(threadIdx) : 0;
    }
    static __device__ Counter stride() {
        return is_parallel ? along(gridDim) * along(blockDim) : 1;
    }
};

template <typename T>
__device__ void loop_reduce(LoopGrid grid, unsigned total, unsigned totals, LoopOperator op, T x) {
    constexpr LoopKind kind = std::is_floating_point_v<T> ? LOOP_REAL
                              : std::is_signed_v<T>       ? LOOP_SIGNED
                                                          : LOOP_UNSIGNED;
    LoopValue value;
    if constexpr (kind == LOOP_REAL)
        value.real = x;
    else
        value.whole = x;
    unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    loop_reduce_block(kind, op, value, &grid.partials[block * totals + total]);
}

template <typename T, typename Amount>
__device__ void loop_add(T *to, Amount amount) {
    loop_add_atomically(to, (T)amount);
}

// In C, sqrt works in double whatever it is given. C++ would choose float, and favour the GPU.
namespace c_library {
#define LOOP_AS_IN_C(name)                                                                         \
    template <typename... T>                                                                       \
    __device__ double name(T... x) {                                                               \
        return ::name((double)x...);                                                               \
    }
// clang-format off
LOOP_AS_IN_C(acos) LOOP_AS_IN_C(acosh) LOOP_AS_IN_C(asin) LOOP_AS_IN_C(asinh) LOOP_AS_IN_C(atan)
LOOP_AS_IN_C(atan2) LOOP_AS_IN_C(atanh) LOOP_AS_IN_C(cbrt) LOOP_AS_IN_C(ceil) LOOP_AS_IN_C(copysign)
LOOP_AS_IN_C(cos) LOOP_AS_IN_C(cosh) LOOP_AS_IN_C(erf) LOOP_AS_IN_C(erfc) LOOP_AS_IN_C(exp)
LOOP_AS_IN_C(exp2) LOOP_AS_IN_C(expm1) LOOP_AS_IN_C(fabs) LOOP_AS_IN_C(fdim) LOOP_AS_IN_C(floor)
LOOP_AS_IN_C(fma) LOOP_AS_IN_C(fmax) LOOP_AS_IN_C(fmin) LOOP_AS_IN_C(fmod) LOOP_AS_IN_C(hypot)
LOOP_AS_IN_C(lgamma) LOOP_AS_IN_C(log) LOOP_AS_IN_C(log10) LOOP_AS_IN_C(log1p) LOOP_AS_IN_C(log2)
LOOP_AS_IN_C(nearbyint) LOOP_AS_IN_C(remainder) LOOP_AS_IN_C(rint) LOOP_AS_IN_C(round)
LOOP_AS_IN_C(sin) LOOP_AS_IN_C(sinh) LOOP_AS_IN_C(sqrt) LOOP_AS_IN_C(tan) LOOP_AS_IN_C(tanh)
LOOP_AS_IN_C(tgamma) LOOP_AS_IN_C(trunc)

// The CPU's compiler turns a square into a product too.
__device__ inline double pow(double x, double y) { return y == 2 ? x * x : ::pow(x, y); }
__device__ inline float powf(float x, float y) { return y == 2 ? x * x : ::powf(x, y); }
__device__ inline int abs(int x) { return ::abs(x); }
// clang-format on
} // namespace c_library

// What the C library's macros have already been turned into.
#define _Bool bool
#define _Static_assert static_assert
#define restrict __restrict__
#define __builtin_isnan(x) (::isnan)(x)
#define __builtin_isinf_sign(x) (::isinf)(x)
#define __builtin_isfinite(x) (::isfinite)(x)
#define __builtin_signbit(x) (::signbit)(x)
