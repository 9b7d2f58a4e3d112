/* Quicksort between two buffers. Copying instead of swapping makes the partition one straight loop
 * with no branch that depends on a key. */
#include "sort.h"

#if defined(__AVX2__) && !defined(__AVX512F__)
uint8_t split_orders[256][8];

void sort_prepare(void) {
    for (unsigned below = 0; below < 256; below++) {
        int low = 0, high = __builtin_popcount(below);
        for (uint8_t word = 0; word < 8; word++)
            split_orders[below][below >> word & 1 ? low++ : high++] = word;
    }
}
#else
void sort_prepare(void) {}
#endif

void sort_encode(const Key *raw, Key *to, size_t count, const Coding *coding) {
    const Coding local = *coding;
    size_t i = 0;
    for (; i + KEY_LANES <= count; i += KEY_LANES)
        store_keys(to + i, encode(local, load_keys(raw + i)));
    store_some(to + i, encode(local, load_padded(raw + i, count - i)), count - i);
}

void sort_fill(Key *to, size_t count, Key key, const Coding *coding) {
    Key raw = decode(*coding, all_keys(key))[0];
    for (size_t i = 0; i < count; i++)
        to[i] = raw;
}

size_t sort_partition(const Key *from, Key *to, size_t count, Key pivot) {
    Keys pivots = all_keys(pivot);
    Key *low = to, *high_end = to + count;
    /* The odd keys go first, so that the gap left for split() is always whole vectors. Their
     * padding counts as high, and stays behind the real keys. */
    size_t odd = count % KEY_LANES;
    if (odd) {
        Key parted[3 * KEY_LANES];
        Key *parted_end = parted + 2 * (size_t)KEY_LANES;
        size_t lows = split(load_padded(from, odd), pivots, parted, parted_end);
        store_some(low, load_keys(parted), lows);
        low += lows;
        high_end -= odd - lows;
        store_some(high_end, load_padded(parted_end - (KEY_LANES - lows), odd - lows), odd - lows);
    }
#pragma GCC unroll 4
    for (size_t i = odd; i < count; i += KEY_LANES) {
        size_t lows = split(load_keys(from + i), pivots, low, high_end);
        low += lows;
        high_end -= KEY_LANES - lows;
    }
    return (size_t)(low - to);
}

/* The median of the lane-wise medians of three vectors. */
static Key sampled_pivot(const Key *keys, size_t count) {
    Keys a = load_keys(keys + count / 4), b = load_keys(keys + count / 2 - KEY_LANES / 2);
    Keys c = load_keys(keys + count - count / 4 - KEY_LANES);
    order(&a, &b);
    order(&b, &c);
    order(&a, &b);
    return sort_median(b);
}

/* Halves the range of values, which ends after ELEMENT_BITS levels whatever the input. */
static Key middle_value(const Key *keys, size_t count) {
    Key least = keys[0], most = keys[0];
    for (size_t i = 1; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        most = keys[i] > most ? keys[i] : most;
    }
    return most - (Key)(((KeyBits)most - (KeyBits)least) / 2);
}

static void sort_part(Key *keys, Key *spare, Key *sorted, size_t count, const Coding *coding,
                      int sampled_levels) {
    while (count > NETWORK_KEYS) {
        Key pivot = sampled_levels-- > 0 ? sampled_pivot(keys, count) : middle_value(keys, count);
        size_t lows = sort_partition(keys, spare, count, pivot);
        if (lows > 0) {
            sort_part(spare, keys, sorted, lows, coding, sampled_levels);
            Key *parted = spare;
            spare = keys;
            keys = parted;
        } else { /* the pivot is the least key: all its copies are done in one more pass */
            lows = pivot == KEY_MAX ? count : sort_partition(spare, keys, count, pivot + 1);
            sort_fill(sorted, lows, pivot, coding);
        }
        keys += lows;
        spare += lows;
        sorted += lows;
        count -= lows;
    }
    sort_network(keys, sorted, count, coding);
}

void sort_quick(Key *keys, Key *spare, Key *sorted, size_t count, const Coding *coding) {
    int log2_count = 63 - __builtin_clzll(count | 1);
    sort_part(keys, spare, sorted, count, coding, 2 * log2_count);
}
