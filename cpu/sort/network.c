/* A bitonic sorting network over `rows` vectors. Key number i sits in lane i / rows of vector
 * i % rows: most comparisons are between near numbers, and so between whole vectors, which needs
 * no shuffle. One transposition at the end puts the keys in memory order. */
#include "sort.h"

/* Loops nested this deep are the one place where clang does better with a number. */
#undef UNROLLED
#define UNROLLED _Pragma("GCC unroll 16")

enum { LANE_BITS = (KEY_LANES > 1) + (KEY_LANES > 2) + (KEY_LANES > 4) + (KEY_LANES > 8) };

SPECIALISED Keys swap_lanes(Keys keys, int lane_flip) {
    return shuffle(keys, keys, lane_numbers() ^ lane_flip);
}

/* Lanes with `bit` clear from `clear`, the others from `set`. */
SPECIALISED Keys pick_lanes(Keys clear, Keys set, int bit) {
    return shuffle(clear, set, lane_numbers() + (((lane_numbers() & bit) != 0) & KEY_LANES));
}

/* Orders each lane with the one `bit` away, in two vectors at once: gather the lower partners in
 * one vector and the upper ones in another, order those, and send them home. */
SPECIALISED void order_lanes(Keys *a, Keys *b, int bit) {
    Keys lane = lane_numbers(), from_b = ((lane & bit) != 0) & KEY_LANES;
    Keys lower = (lane & ~bit) + from_b, upper = (lane | bit) + from_b;
    Keys low = shuffle(*a, *b, lower), high = shuffle(*a, *b, upper);
    order(&low, &high);
    *a = shuffle(low, high, lower);
    *b = shuffle(low, high, upper);
}

/* Orders each key i with key i ^ flip. `top` is flip's highest bit, and marks the larger's place.
 */
SPECIALISED void order_pairs(Keys *keys, int rows, int flip, int top) {
    int row_flip = flip % rows, lane_flip = flip / rows;
    UNROLLED for (int row = 0; row < rows; row++) {
        int partner = row ^ row_flip;
        if (lane_flip == 0) {
            if (row < partner)
                order(&keys[row], &keys[partner]);
        } else if (row_flip == 0 && rows > 1) {
            if (row % 2 == 0)
                order_lanes(&keys[row], &keys[row + 1], lane_flip);
        } else if (row <= partner) {
            Keys low = keys[row], high = swap_lanes(keys[partner], lane_flip);
            order(&low, &high);
            keys[partner] = swap_lanes(pick_lanes(high, low, top / rows), lane_flip);
            keys[row] = pick_lanes(low, high, top / rows);
        }
    }
}

/* Each round interleaves the first half of the keys with the second. */
SPECIALISED void transpose(Keys *keys, int row_bits) {
    int rows = 1 << row_bits;
    Keys front = (lane_numbers() >> 1) + (lane_numbers() & 1) * KEY_LANES;
    UNROLLED for (int round = 0; round < row_bits; round++) {
        Keys before[NETWORK_VECTORS];
        UNROLLED for (int row = 0; row < rows; row++) {
            before[row] = keys[row];
        }
        UNROLLED for (int row = 0; row < rows; row++) {
            keys[row] = shuffle(before[row / 2], before[row / 2 + rows / 2],
                                front + (Key)(row % 2) * (KEY_LANES / 2));
        }
    }
}

SPECIALISED void sort_vectors(Keys *keys, int row_bits) {
    int rows = 1 << row_bits;
    UNROLLED for (int stage = 0; stage < row_bits + LANE_BITS; stage++) {
        order_pairs(keys, rows, (2 << stage) - 1, 1 << stage);
        UNROLLED for (int bit = row_bits + LANE_BITS - 2; bit >= 0; bit--) {
            if (bit < stage)
                order_pairs(keys, rows, 1 << bit, 1 << bit);
        }
    }
    transpose(keys, KEY_LANES > 1 ? row_bits : 0);
}

/* The first half of the rows is full, or a smaller network would have been chosen. */
SPECIALISED void sort_rows(int row_bits, const Key *from, Key *to, size_t count, Coding coding) {
    size_t rows = (size_t)1 << row_bits;
    Keys keys[NETWORK_VECTORS];
    UNROLLED for (size_t row = 0; row < rows; row++) {
        size_t at = smaller(row * KEY_LANES, count);
        keys[row] = row < rows / 2 ? load_keys(from + row * KEY_LANES)
                                   : load_padded(from + at, smaller(count - at, KEY_LANES));
    }
    sort_vectors(keys, row_bits);
    UNROLLED for (size_t row = 0; row < rows; row++) {
        size_t at = smaller(row * KEY_LANES, count);
        if (row < rows / 2)
            store_keys(to + row * KEY_LANES, decode(coding, keys[row]));
        else
            store_some(to + at, decode(coding, keys[row]), smaller(count - at, KEY_LANES));
    }
}

void sort_network(const Key *from, Key *to, size_t count, const Coding *coding) {
    size_t vectors = divide_up(count, KEY_LANES);
    if (vectors > 8)
        sort_rows(4, from, to, count, *coding);
    else if (vectors > 4)
        sort_rows(3, from, to, count, *coding);
    else if (vectors > 2)
        sort_rows(2, from, to, count, *coding);
    else if (vectors > 1)
        sort_rows(1, from, to, count, *coding);
    else
        sort_rows(0, from, to, count, *coding);
}

Key sort_median(Keys keys) {
    sort_vectors(&keys, 0);
    return keys[KEY_LANES / 2];
}
