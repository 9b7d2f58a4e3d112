/* The sum of an array, as fast as it can be read. */
#ifndef CPU_SUMS_H
#define CPU_SUMS_H

#include "loops.h"

/* Eight running sums, so that no addition waits, over four streams, for more bandwidth. They are
 * added to a double before they have grown enough to lose small terms. */
static inline double sum_reals(const real *x, size_t count) {
    enum { SUMS = 8, STREAMS = 4, STEP = SUMS / STREAMS * LANES, BLOCK = 48 * STEP };
    size_t stream = count / STREAMS / STEP * STEP, i = stream * STREAMS;
    double total = 0;
    for (size_t first = 0; first < stream; first += BLOCK) {
        Vector sums[SUMS] = {{0}};
        for (size_t at = first; at < smaller(first + BLOCK, stream); at += STEP) {
            UNROLLED for (size_t s = 0; s < SUMS; s++) {
                sums[s] += load(x + s % STREAMS * stream + at + s / STREAMS * LANES);
            }
        }
        total += sum_lanes(((sums[0] + sums[1]) + (sums[2] + sums[3])) +
                           ((sums[4] + sums[5]) + (sums[6] + sums[7])));
    }
    Vector rest = {0};
    for (; i < count; i += LANES)
        rest += load_first(x + i, smaller(LANES, count - i));
    return total + sum_lanes(rest);
}

#endif
