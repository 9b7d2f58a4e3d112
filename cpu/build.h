/* The sources in cpu/ are compiled once for each instruction set (CPU_ISA) and element width
 * (ELEMENT_BITS). This header gives a build its element type and its own symbol names. */
#ifndef CPU_BUILD_H
#define CPU_BUILD_H

#include "traits.h"

#include <omp.h>

#define JOIN_EXPANDED(name, isa, bits) name##_##isa##_##bits
#define JOIN(name, isa, bits) JOIN_EXPANDED(name, isa, bits)
#define PER_BUILD(name) JOIN(name, CPU_ISA, ELEMENT_BITS)

#if ELEMENT_BITS == 32
typedef float real;
enum { REAL_DTYPES = BE_F32 | BE_TF32 };
#else
typedef double real;
enum { REAL_DTYPES = BE_F64 };
#endif

/* For functions whose arguments are constants at each call, so that their loops unroll and their
 * arrays live in registers. */
#define SPECIALISED static inline __attribute__((always_inline))
#if defined(BREAKEVEN_SANITIZE)
/* Unrolled checks take long to compile, and find no more. */
#define UNROLLED
#elif defined(__clang__)
/* Given a number, clang unrolls by that factor before inlining has fixed the loop's length. */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t unit) {
    return divide_up(value, unit) * unit;
}

typedef struct {
    size_t first, count;
} Range;

/* Part `index` of `total` things cut into `parts` near-equal parts, at multiples of `unit`. */
static inline Range share_of(size_t total, size_t unit, size_t index, size_t parts) {
    size_t units = divide_up(total, unit);
    size_t first = smaller(units * index / parts * unit, total);
    size_t end = smaller(units * (index + 1) / parts * unit, total);
    return (Range){first, end - first};
}

/* The threads in this parallel region. OpenMP may give fewer than were asked for, so work is
 * shared out by this count. */
static inline size_t team_size(void) {
    return (size_t)omp_get_num_threads();
}

/* Dynamic scheduling: each thread starts with the part of its own number, and gets further ones
 * here. `claimed` starts at 0. Returns `parts` or more when none is left. */
static inline size_t next_part(size_t *claimed, size_t parts, size_t threads) {
    return parts > threads ? threads + __atomic_fetch_add(claimed, 1, __ATOMIC_RELAXED) : parts;
}

/* Each adds its workloads' variants. */
#define WORKLOAD(name, bits) void PER_BUILD(name##_register)(BeRegistrar * registrar);
#include "workloads/list.h"
#undef WORKLOAD

#endif
