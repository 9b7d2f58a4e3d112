/* The operations that keys.h asks for, with AVX2. */
#include <immintrin.h>

static inline void order(Keys *low, Keys *high) {
    Keys a = *low, b = *high;
#if ELEMENT_BITS == 32
    *low = (Keys)_mm256_min_epi32((__m256i)a, (__m256i)b);
    *high = (Keys)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    Keys exchange = (a ^ b) & (a > b);
    *low = a ^ exchange;
    *high = b ^ exchange;
#endif
}

static inline Keys load_padded(const Key *from, size_t count) {
    Keys wanted = lane_numbers() < (Key)count;
    return (Keys)_mm256_maskload_epi32((const int *)from, (__m256i)wanted) | (~wanted & KEY_MAX);
}

static inline void store_some(Key *to, Keys keys, size_t count) {
    _mm256_maskstore_epi32((int *)to, (__m256i)(lane_numbers() < (Key)count), (__m256i)keys);
}

/* For each set of 32-bit words below the pivot, the permutation that brings them to the front. */
#define split_orders PER_BUILD(split_orders)
extern uint8_t split_orders[256][8];

static inline size_t split(Keys keys, Keys pivot, Key *low, Key *high_end) {
    unsigned below = (unsigned)_mm256_movemask_ps((__m256)(keys < pivot));
    __m256i words = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)split_orders[below]));
    Keys parted = (Keys)_mm256_permutevar8x32_epi32((__m256i)keys, words);
    store_keys(low, parted);
    store_keys(high_end - KEY_LANES, parted);
    return (size_t)__builtin_popcount(below) / (ELEMENT_BITS / 32);
}
