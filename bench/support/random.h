/* Random numbers as a function of a seed and a position, so that threads can fill an array in any
 * order and get the same content. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdint.h>

/* SplitMix64's finaliser: one-to-one, and every input bit reaches every output bit. */
static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline uint64_t random_bits(uint64_t seed, uint64_t position) {
    return scramble(seed + (position + 1) * UINT64_C(0x9E3779B97F4A7C15));
}

/* In [0, 1). */
static inline double random_fraction(uint64_t seed, uint64_t position) {
    return (double)(int64_t)(random_bits(seed, position) >> 11) * 0x1p-53;
}

/* In [-1, 1). */
static inline double random_signed(uint64_t seed, uint64_t position) {
    return 2 * random_fraction(seed, position) - 1;
}

#endif
