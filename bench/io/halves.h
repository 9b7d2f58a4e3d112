/* Rounding to the 16-bit reals: to the nearest, and ties to even. breakeven.h has the way back. */
#ifndef IO_HALVES_H
#define IO_HALVES_H

#include "breakeven.h"

#include <math.h>

static inline uint32_t bits_of_float(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t without_low_bits(uint32_t bits, unsigned count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline uint16_t bf16_from(float value) {
    return (uint16_t)(isnan(value) ? 0x7FC0 : without_low_bits(bits_of_float(value), 16));
}

static inline uint16_t f16_from(float value) {
    const uint32_t bias_gap = (127 - 15) << 23;
    uint32_t sign = bits_of_float(value) >> 16 & 0x8000;
    float size = fabsf(value);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (uint32_t)lrintf(size * 0x1p24F));
    return (uint16_t)(sign | without_low_bits(bits_of_float(size) - bias_gap, 13));
}

#endif
