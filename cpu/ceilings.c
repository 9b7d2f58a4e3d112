/* The fastest that one core can multiply and add, and read. Its GPU twin is kernels/ceilings.cu. */
#include "cpu.h"
#include "simd.h"

#if ELEMENT_BITS == 32
#include "matmul/narrow/narrow.h"
#else
#define amx_ceiling_loop NULL
#endif

/* More independent chains than any core has multiply-adds in flight. */
enum { CHAINS = 12, FLOPS_PER_ROUND = 2 * CHAINS * LANES, READ_SUMS = 8 };

static double multiply_add(size_t flops) {
    /* Read at run time, so that the compiler can neither fold the loop nor merge the chains. */
    static const volatile real seeds[2] = {(real)0.999, (real)0.001};
    const Vector factor = broadcast(seeds[0]), term = broadcast(seeds[1]);
    Vector chains[CHAINS], sum = {0};
    UNROLLED for (int c = 0; c < CHAINS; c++) {
        chains[c] = broadcast(seeds[1] * (real)c);
    }
    for (size_t round = 0; round < divide_up(flops, FLOPS_PER_ROUND); round++) {
        UNROLLED for (int c = 0; c < CHAINS; c++) {
            chains[c] = chains[c] * factor + term;
        }
    }
    UNROLLED for (int c = 0; c < CHAINS; c++) {
        sum += chains[c];
    }
    return sum_lanes(sum);
}

/* Reads `streams` parts of the array at once. Each starts `lead` further into its part than the
 * last, and ends with what it skipped, so that they do not share cache sets. */
SPECIALISED void read_streams(const real *data, size_t count, size_t streams, size_t lead,
                              Vector sums[READ_SUMS]) {
    size_t part = count / streams, step = READ_SUMS / streams * LANES, i = 0;
    for (; i < part - (streams - 1) * lead; i += step) {
        UNROLLED for (size_t s = 0; s < READ_SUMS; s++) {
            sums[s] += load(data + s % streams * (part + lead) + i + s / streams * LANES);
        }
    }
    for (; i < part; i += step)
        for (size_t s = 0; s < READ_SUMS; s++)
            sums[0] += load(data + s % streams * part + (i + s % streams * lead) % part +
                            s / streams * LANES);
}

/* The sums are joined only at the end, since that takes a good part of a pass over the L1 cache. */
SPECIALISED real read_passes(const real *data, size_t count, size_t passes, size_t streams,
                             size_t lead) {
    Vector sums[READ_SUMS] = {{0}};
    for (size_t pass = 0; pass < passes; pass++)
        read_streams(data, count, streams, lead, sums);
    UNROLLED for (size_t s = 1; s < READ_SUMS; s++) {
        sums[0] += sums[s];
    }
    return sum_lanes(sums[0]);
}

/* `bytes` is a multiple of 512. */
static double read_all(const void *data, size_t bytes, size_t passes) {
    size_t count = bytes / sizeof(real);
    return bytes > 2 << 20 ? read_passes(data, count, passes, 4, 768 / sizeof(real))
                           : read_passes(data, count, passes, 2, 0);
}

extern const CpuCeilingLoops PER_BUILD(ceiling_loops);
const CpuCeilingLoops PER_BUILD(ceiling_loops) = {multiply_add, amx_ceiling_loop, read_all};
