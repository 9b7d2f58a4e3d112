/* Vectors of sort keys, and the few operations on them that need a particular instruction set.
 * Without AVX2 a "vector" is one key, and the same algorithms run as branch-free scalar code. */
#ifndef CPU_SORT_KEYS_H
#define CPU_SORT_KEYS_H

#include "../build.h"

#include <string.h>

#if ELEMENT_BITS == 32
typedef int32_t Key;
typedef uint32_t KeyBits;
#define KEY_MAX INT32_MAX
#define FOR_KEYS(operation) operation##_epi32
#else
typedef int64_t Key;
typedef uint64_t KeyBits;
#define KEY_MAX INT64_MAX
#define FOR_KEYS(operation) operation##_epi64
#endif

#if defined(__AVX512F__)
enum { KEY_LANES = 512 / ELEMENT_BITS };
#elif defined(__AVX2__)
enum { KEY_LANES = 256 / ELEMENT_BITS };
#else
enum { KEY_LANES = 1 };
#endif

typedef Key Keys __attribute__((vector_size(KEY_LANES * sizeof(Key))));
typedef KeyBits KeysBits __attribute__((vector_size(sizeof(Keys))));
typedef Keys UnalignedKeys __attribute__((aligned(sizeof(Key)), may_alias));

static inline Keys load_keys(const Key *from) {
    return *(const UnalignedKeys *)from;
}

static inline void store_keys(Key *to, Keys keys) {
    *(UnalignedKeys *)to = keys;
}

static inline Keys all_keys(Key key) {
    return key + (Keys){0};
}

SPECIALISED Keys lane_numbers(void) {
    static const Key numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_keys(numbers);
}

/* Lane i of the result is lane from[i] of `a` followed by `b`. `from` must be a constant. */
SPECIALISED Keys shuffle(Keys a, Keys b, Keys from) {
#if defined(__clang__)
    Keys result;
    UNROLLED for (int lane = 0; lane < KEY_LANES; lane++) {
        result[lane] = from[lane] < KEY_LANES ? a[from[lane]] : b[from[lane] - KEY_LANES];
    }
    return result;
#else
    return __builtin_shuffle(a, b, from);
#endif
}

/* Each instruction set gives:
 *   order(low, high)            leaves the lane-wise minimum and maximum
 *   load_padded(from, count)    the first keys, then KEY_MAX
 *   store_some(to, keys, count) the first keys only
 *   split(keys, pivot, low, high_end)
 *       writes the keys below the pivot from `low` upwards and the others downwards from
 *       `high_end`, and returns how many were below. It may overwrite a whole vector at both. */
#if defined(__AVX512F__)
#include "keys_avx512.h"
#elif defined(__AVX2__)
#include "keys_avx2.h"
#else
static inline void order(Keys *low, Keys *high) {
    Key a = (*low)[0], b = (*high)[0];
    *low = all_keys(a < b ? a : b);
    *high = all_keys(a < b ? b : a);
}

static inline Keys load_padded(const Key *from, size_t count) {
    return all_keys(count ? *from : KEY_MAX);
}

static inline void store_some(Key *to, Keys keys, size_t count) {
    if (count)
        *to = keys[0];
}

static inline size_t split(Keys keys, Keys pivot, Key *low, Key *high_end) {
    *low = high_end[-1] = keys[0];
    return keys[0] < pivot[0];
}
#endif

/* Every key type is sorted as signed integers, through a one-to-one map that keeps the order.
 * A negative float has its magnitude bits inverted. `rotation` then carries the negative NaNs from
 * the very bottom round to the top, so that all NaNs come last. */
typedef struct {
    Key sign_flip, magnitude_flip;
    KeyBits rotation;
} Coding;

static inline Keys encode(Coding coding, Keys raw) {
    Keys ordered = raw ^ coding.sign_flip ^ ((raw >> (ELEMENT_BITS - 1)) & coding.magnitude_flip);
    return (Keys)((KeysBits)ordered - coding.rotation);
}

static inline Keys decode(Coding coding, Keys keys) {
    Keys ordered = (Keys)((KeysBits)keys + coding.rotation);
    return ordered ^ coding.sign_flip ^ ((ordered >> (ELEMENT_BITS - 1)) & coding.magnitude_flip);
}

#endif
