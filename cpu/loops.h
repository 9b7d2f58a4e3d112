/* What the patterns' loops over arrays share. */
#ifndef CPU_LOOPS_H
#define CPU_LOOPS_H

#include "simd.h"

/* How far ahead a loop prefetches what it reads from memory. */
enum { AHEAD_REALS = 4096 / sizeof(real) };
enum { OWN_REAL = ELEMENT_BITS == 32 ? BE_F32 : BE_F64 };

#if ELEMENT_BITS == 32
typedef int32_t MaskLane;
typedef uint32_t Bits __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef int64_t MaskLane;
typedef uint64_t Bits __attribute__((vector_size(VECTOR_BYTES)));
#endif
/* A comparison of vectors gives this, with all bits set where it holds. */
typedef MaskLane Mask __attribute__((vector_size(VECTOR_BYTES)));

static inline Vector choose(Mask mask, Vector yes, Vector no) {
    return (Vector)((mask & (Mask)yes) | (~mask & (Mask)no));
}

/* An ordinary store first reads the line that it writes to. A streaming one spares that, and the
 * caches, and so pays only where the output would not stay in those. `to` must be aligned. */
SPECIALISED void put(real *to, Vector value, bool streams) {
#if defined(__AVX512F__)
    streams ? _mm512_stream_ps((float *)to, (__m512)value) : store(to, value);
#elif defined(__AVX2__)
    streams ? _mm256_stream_ps((float *)to, (__m256)value) : store(to, value);
#else
    (void)streams;
    store(to, value);
#endif
}

/* Before another thread reads what was streamed. */
static inline void end_streaming(void) {
#if defined(__AVX2__)
    _mm_sfence();
#endif
}

/* How many reals lie before the next whole cache line, or `most` if that is fewer. */
static inline size_t reals_to_line(const real *at, size_t most) {
    return smaller(most, (size_t)(-(uintptr_t)at % CACHE_LINE_BYTES) / sizeof(real));
}

/* The plain variants' parallel regions have no num_threads clause. */
static inline const char *open_plain_rung(BeCall *call) {
    omp_set_num_threads(call->threads);
    return NULL;
}

typedef void Share(const BeCall *call, size_t thread, size_t team);

/* Even a region of one thread costs more than a short loop. */
SPECIALISED const char *run_shares(const BeCall *call, Share *share) {
    if (call->threads == 1) {
        share(call, 0, 1);
        return NULL;
    }
#pragma omp parallel num_threads(call->threads)
    share(call, (size_t)omp_get_thread_num(), team_size());
    return NULL;
}

static inline void team_barrier(size_t team) {
    if (team > 1) {
#pragma omp barrier
    }
}

/* Scratch has a cache line for each thread's number, in each of several sets. */
static inline double *slot_of(void *slots, size_t set, size_t thread, size_t team) {
    return (double *)((char *)slots + (set * team + thread) * CACHE_LINE_BYTES);
}

#endif
