/* The fastest that one core can multiply and add, and read. Its twin is kernels/ceilings.cu. */
#include "cpu.h"
#include "simd.h"

/* More independent chains than any core has multiply-adds in flight. */
enum { CHAINS = 12, FLOPS_A_ROUND = 2 * CHAINS * LANES, READ_SUMS = 8 };

static double multiply_add(size_t flops) {
    /* Read at run time, so that the compiler can neither fold the loop nor merge the chains. */
    static const volatile real seeds[2] = {(real)0.999, (real)0.001};
    const Vector factor = broadcast(seeds[0]), term = broadcast(seeds[1]);
    Vector chains[CHAINS], sum = {0};
    UNROLLED for (int c = 0; c < CHAINS; c++) {
        chains[c] = broadcast(seeds[1] * (real)c);
    }
    for (size_t round = 0; round < divide_up(flops, FLOPS_A_ROUND); round++) {
        UNROLLED for (int c = 0; c < CHAINS; c++) {
            chains[c] = chains[c] * factor + term;
        }
    }
    UNROLLED for (int c = 0; c < CHAINS; c++) {
        sum += chains[c];
    }
    return sum_lanes(sum);
}

/* Reads the two halves side by side, which draws more from memory than one stream does. */
SPECIALISED real read_halves(const real *data, size_t half, bool from_memory) {
    Vector sums[READ_SUMS] = {{0}};
    for (size_t i = 0; i < half; i += (size_t)READ_SUMS / 2 * LANES) {
        UNROLLED for (size_t s = 0; s < READ_SUMS; s++) {
            size_t at = s % 2 * half + i + s / 2 * LANES;
            if (from_memory && s / 2 * LANES % LINE_REALS == 0)
                prefetch_to_l2(data, at + 4096 / sizeof(real));
            sums[s] += load(data + at);
        }
    }
    UNROLLED for (size_t s = 1; s < READ_SUMS; s++) {
        sums[0] += sums[s];
    }
    return sum_lanes(sums[0]);
}

/* `bytes` is a multiple of 512. */
static double read_all(const void *data, size_t bytes) {
    size_t half = bytes / sizeof(real) / 2;
    return bytes > 2 << 20 ? read_halves(data, half, true) : read_halves(data, half, false);
}

extern const CpuCeilingLoops PER_BUILD(ceiling_loops);
const CpuCeilingLoops PER_BUILD(ceiling_loops) = {multiply_add, read_all};
