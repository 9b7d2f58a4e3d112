#include "reading.h"

#include "support/macros.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    /* Reals have exponents that are modest, or near to that of one of the few before them. Random
     * bits pass for that about one time in five. */
    MODEST_EXPONENT = 14,
    NEAR_EXPONENT = 4,
    NEIGHBOURS = 3,
    SAMPLED_BLOCKS = 4096,
};

size_t element_count(Content content, Reading reading) {
    return content.size < reading.offset ? 0 : (content.size - reading.offset) / reading.width;
}

double element_at(Content content, Reading reading, size_t index) {
    const char *at = content.bytes + reading.offset + index * reading.width;
    if (reading.width == sizeof(float)) {
        union {
            uint32_t bits;
            float value;
        } single;
        memcpy(&single, at, sizeof single);
        single.bits = reading.is_big_endian ? be32toh(single.bits) : le32toh(single.bits);
        return single.value;
    }
    union {
        uint64_t bits;
        double value;
    } wide;
    memcpy(&wide, at, sizeof wide);
    wide.bits = reading.is_big_endian ? be64toh(wide.bits) : le64toh(wide.bits);
    return wide.value;
}

double smallest_real(Reading reading) {
    return reading.width == sizeof(float) ? 1e-30 : 1e-200;
}

bool keeps_low_half(Reading reading, double expected, double found) {
    uint64_t bits = 0;
    memcpy(&bits, &expected, sizeof bits);
    return reading.width == sizeof(float) || expected == 0 || (uint32_t)bits != 0 ||
           fabs(found - expected) <= 1e-8 * fabs(expected);
}

typedef struct {
    size_t nonzero, like_reals, like_counts;
} Tally;

static Tally tally(Content content, Reading reading, size_t first, size_t count, size_t stride) {
    Tally seen = {0};
    double before[NEIGHBOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        double value = element_at(content, reading, first + i * stride);
        if (value == 0)
            continue;
        bool is_count = fabs(value) < smallest_real(reading);
        bool is_real = isfinite(value) && !is_count;
        bool is_usual = is_real && abs(ilogb(value)) <= MODEST_EXPONENT;
        for (size_t j = 0; is_real && !is_usual && j < NEIGHBOURS; j++)
            is_usual = before[j] != 0 && before[j] != value &&
                       abs(ilogb(value) - ilogb(before[j])) <= NEAR_EXPONENT;
        before[seen.nonzero++ % NEIGHBOURS] = is_real ? value : 0;
        seen.like_reals += is_usual;
        seen.like_counts += is_count;
    }
    return seen;
}

/* How many of the block's elements look like reals; none, unless most do. */
static size_t reals_in_block(Content content, Reading reading, size_t block, bool *is_zero) {
    size_t first = block * BLOCK_ELEMENTS, count = element_count(content, reading) - first;
    count = count < BLOCK_ELEMENTS ? count : BLOCK_ELEMENTS;
    Tally whole = tally(content, reading, first, count, 1);
    *is_zero = whole.nonzero == 0;
    if (reading.width == sizeof(double)) {
        /* The low halves of doubles are random bits or zeros. */
        Reading halves = {sizeof(float), reading.offset, reading.is_big_endian};
        Tally low = tally(content, halves, 2 * first + reading.is_big_endian, count, 2);
        if (2 * (low.like_reals + low.like_counts) > low.nonzero)
            return 0;
    }
    return 2 * whole.like_reals > whole.nonzero ? whole.like_reals : 0;
}

BlockKind kind_of_block(Content content, Reading reading, size_t block) {
    bool is_zero = false;
    size_t reals = reals_in_block(content, reading, block, &is_zero);
    return is_zero ? BLOCK_OF_ZEROS : reals > 0 ? BLOCK_OF_REALS : BLOCK_OF_OTHER;
}

Reading reading_of(Content content) {
    static const Reading readings[] = {{8, 0, false}, {8, 4, false}, {8, 0, true},
                                       {8, 4, true},  {4, 0, false}, {4, 0, true}};
    Reading best = readings[0];
    size_t most_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        size_t elements = element_count(content, readings[i]), bytes = 0;
        size_t step = 1 + elements / BLOCK_ELEMENTS / SAMPLED_BLOCKS;
        bool is_zero = false;
        for (size_t block = 0; block * BLOCK_ELEMENTS < elements; block += step)
            bytes +=
                reals_in_block(content, readings[i], block, &is_zero) * step * readings[i].width;
        if (bytes > most_bytes) {
            most_bytes = bytes;
            best = readings[i];
        }
    }
    return best;
}
