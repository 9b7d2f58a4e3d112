/* The operations that keys.h asks for, with AVX-512. */
#include <immintrin.h>

/* Intel cores have one port for a 512-bit minimum and two for logic: the maximum is a ^ b ^ min. */
static inline void order(Keys *low, Keys *high) {
    __m512i a = (__m512i)*low, b = (__m512i)*high, least = FOR_KEYS(_mm512_min)(a, b);
    *low = (Keys)least;
    *high = (Keys)_mm512_ternarylogic_epi32(a, b, least, 0x96);
}

#if ELEMENT_BITS == 32
typedef __mmask16 KeyMask;
#define KEYS_BELOW _mm512_cmplt_epi32_mask
#else
typedef __mmask8 KeyMask;
#define KEYS_BELOW _mm512_cmplt_epi64_mask
#endif

static inline KeyMask first_lanes(size_t count) {
    return (KeyMask)_bzhi_u32(~0U, (unsigned)count);
}

static inline Keys load_padded(const Key *from, size_t count) {
    return (Keys)FOR_KEYS(_mm512_mask_loadu)((__m512i)all_keys(KEY_MAX), first_lanes(count), from);
}

static inline void store_some(Key *to, Keys keys, size_t count) {
    FOR_KEYS(_mm512_mask_storeu)(to, first_lanes(count), (__m512i)keys);
}

/* Compresses in registers: compressing straight to memory is very slow on AMD's Zen 4. */
static inline size_t split(Keys keys, Keys pivot, Key *low, Key *high_end) {
    KeyMask below = KEYS_BELOW((__m512i)keys, (__m512i)pivot);
    size_t lows = (size_t)__builtin_popcount(below), highs = KEY_LANES - lows;
    store_keys(low, (Keys)FOR_KEYS(_mm512_maskz_compress)(below, (__m512i)keys));
    Keys rest = (Keys)FOR_KEYS(_mm512_maskz_compress)((KeyMask)~below, (__m512i)keys);
    store_some(high_end - highs, rest, highs);
    return lows;
}
