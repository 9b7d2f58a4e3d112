/* What the C that `try` writes is made of. */
#ifndef LOOPS_LOOP_CPU_H
#define LOOPS_LOOP_CPU_H

#include "loop.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define LOOP_KIND(x)                                                                               \
    _Generic((x), float: LOOP_REAL, double: LOOP_REAL, _Bool: LOOP_TRUTH,                          \
             default: (__typeof__(x))-1 > 0 ? LOOP_UNSIGNED : LOOP_SIGNED)
/* A long sum of floats loses its small terms, so parts are added up in double. */
#define LOOP_SUM_TYPE(x) __typeof__(_Generic((x), float: 0.0, default: (x)))
/* clang-format on */

#define LOOP_VALUE(x)                                                                              \
    (LOOP_KIND(x) == LOOP_REAL ? (LoopValue){.real = (x)} : (LoopValue){.whole = (x)})
#define LOOP_AS(like, value)                                                                       \
    (LOOP_KIND(like) == LOOP_REAL ? (__typeof__(like))(value).real                                 \
                                  : (__typeof__(like))(value).whole)
#define LOOP_FIELD(array, name, field)                                                             \
    loop_field(array, name, (size_t)((const char *)&(field) - (const char *)&loop_element),        \
               sizeof(field), LOOP_KIND(field))

/* `end` is the first value that the index does not take. */
static inline LoopRange loop_range(int64_t first, int64_t end, int64_t step) {
    int64_t distance = step > 0 ? end - first : first - end, stride = step > 0 ? step : -step;
    return (LoopRange){first, step, distance > 0 && step ? (distance - 1) / stride + 1 : 0};
}

#if defined(LOOP_CHECKED)
#define LOOP_RESTRICT
#define LOOP_MAY_VECTORISE false
#define LOOP_AT(level, index) loop_iteration(level, index)
#define LOOP_ADD(to, amount) (loop_adding(true), *(to) += (amount), loop_adding(false))
#undef memcpy
#undef memmove
#undef memset
#define memcpy loop_memmove
#define memmove loop_memmove
#define memset loop_memset
#else
#define LOOP_RESTRICT __restrict__
#define LOOP_MAY_VECTORISE true
#define LOOP_AT(level, index)
/* A loop's body has a variable of this name, and a helper function sees this one. */
enum { loop_alone = false };
#define LOOP_ADD(to, amount)                                                                       \
    if (loop_alone) {                                                                              \
        *(to) += (amount);                                                                         \
    } else {                                                                                       \
        _Pragma("omp atomic") * (to) += (amount);                                                  \
    }

#if defined(LOOP_FAST) && defined(__x86_64__)
/* As calls, these would keep a loop from being vectorised. A NaN still loses to a number. */
#define LOOP_CHOOSE(name, Type, beats)                                                             \
    static inline Type loop_##name(Type a, Type b) {                                               \
        return ((a beats b) | (b != b)) ? a : b;                                                   \
    }
LOOP_CHOOSE(fmin, double, <)
LOOP_CHOOSE(fmax, double, >)
LOOP_CHOOSE(fminf, float, <)
LOOP_CHOOSE(fmaxf, float, >)
#define fmin loop_fmin
#define fmax loop_fmax
#define fminf loop_fminf
#define fmaxf loop_fmaxf
#endif
#endif

#endif
