/* A vector of reals as wide as this build's registers. +, - and * work on it as on a number. */
#ifndef CPU_SIMD_H
#define CPU_SIMD_H

#include "build.h"

#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, VECTOR_REGISTERS = 32 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32, VECTOR_REGISTERS = 16 };
#elif defined(__aarch64__)
enum { VECTOR_BYTES = 16, VECTOR_REGISTERS = 32 };
#else
enum { VECTOR_BYTES = 16, VECTOR_REGISTERS = 16 };
#endif

enum { LANES = VECTOR_BYTES / sizeof(real), CACHE_LINE_BYTES = 64 };
enum { LINE_REALS = CACHE_LINE_BYTES / sizeof(real) };

typedef real Vector __attribute__((vector_size(VECTOR_BYTES)));
typedef Vector UnalignedVector __attribute__((aligned(sizeof(real)), may_alias));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES)));

static inline Vector load(const real *from) {
    return *(const UnalignedVector *)from;
}

static inline void store(real *to, Vector value) {
    *(UnalignedVector *)to = value;
}

static inline Vector broadcast(real value) {
    return value - (Vector){0};
}

/* Adds halves to halves, so that the wait is log2(LANES) additions long. */
static inline real sum_lanes(Vector value) {
    typedef real Narrow __attribute__((vector_size(16)));
    enum { PARTS = VECTOR_BYTES / sizeof(Narrow), NARROW_LANES = LANES / PARTS };
    Narrow parts[4] = {{0}};
    memcpy(parts, &value, sizeof value);
    Narrow sum = PARTS == 4   ? (parts[0] + parts[2]) + (parts[1] + parts[3])
                 : PARTS == 2 ? parts[0] + parts[1]
                              : parts[0];
    return NARROW_LANES == 4 ? (sum[0] + sum[NARROW_LANES / 2]) + (sum[1] + sum[NARROW_LANES - 1])
                             : sum[0] + sum[1];
}

/* The address may lie past its array, so it is worked out as an integer. */
static inline void prefetch_to_l1(const real *base, size_t offset) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)base + offset * sizeof(real)), 0, 3);
}

static inline void prefetch_to_l2(const real *base, size_t offset) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)base + offset * sizeof(real)), 0, 2);
}

/* load_first and store_first touch only the first `count` reals; the other lanes load as zero. */
#if defined(__AVX512F__)
static inline __mmask64 first_words(size_t count) {
    return (1U << count * (ELEMENT_BITS / 32)) - 1;
}

static inline Vector load_first(const real *from, size_t count) {
    return (Vector)_mm512_maskz_loadu_ps((__mmask16)first_words(count), from);
}

static inline void store_first(real *to, Vector value, size_t count) {
    _mm512_mask_storeu_ps(to, (__mmask16)first_words(count), (__m512)value);
}
#elif defined(__AVX2__)
static inline __m256i first_words(size_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count * (ELEMENT_BITS / 32)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

static inline Vector load_first(const real *from, size_t count) {
    return (Vector)_mm256_maskload_ps((const float *)from, first_words(count));
}

static inline void store_first(real *to, Vector value, size_t count) {
    _mm256_maskstore_ps((float *)to, first_words(count), (__m256)value);
}
#else
static inline Vector load_first(const real *from, size_t count) {
    Vector value = {0};
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        value[lane] = lane < count ? from[lane] : 0;
    }
    return value;
}

static inline void store_first(real *to, Vector value, size_t count) {
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        if (lane < count)
            to[lane] = value[lane];
    }
}
#endif

#endif
