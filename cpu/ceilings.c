/* The fastest that one core can multiply and add, and read. Its GPU twin is kernels/ceilings.cu. */
#include "cpu.h"
#include "simd.h"

#if ELEMENT_BITS == 32
#include "matmul/narrow/narrow.h"
#else
#define amx_ceiling_loop NULL
#endif

/* More independent chains than any core has multiply-adds in flight. */
enum { CHAINS = 12, FLOPS_PER_ROUND = 2 * CHAINS * LANES, READS = 8 };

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
 * last, and ends with what it skipped, so that they do not share cache sets. Adding what it reads
 * would take longer than the L1 cache does, so it only joins the bits. */
SPECIALISED Integers read_streams(const real *data, size_t count, size_t streams, size_t lead) {
    Integers bits = {0};
    size_t part = count / streams, step = READS / streams * LANES, i = 0;
    for (; i < part - (streams - 1) * lead; i += step) {
        Integers more = {0};
        UNROLLED for (size_t s = 0; s < READS; s++) {
            more ^= (Integers)load(data + s % streams * (part + lead) + i + s / streams * LANES);
        }
        bits |= more;
    }
    for (; i < part; i += step)
        for (size_t s = 0; s < READS; s++)
            bits |= (Integers)load(data + s % streams * part + (i + s % streams * lead) % part +
                                   s / streams * LANES);
    return bits;
}

/* `bytes` is a multiple of 512. */
static double read_all(const void *data, size_t bytes, size_t passes) {
    size_t count = bytes / sizeof(real);
    Integers bits = {0};
    for (size_t pass = 0; pass < passes; pass++) {
        __asm__ volatile("" ::: "memory"); /* or the compiler might make just one pass */
        bits |= bytes > 2 << 20 ? read_streams(data, count, 4, 768 / sizeof(real))
                                : read_streams(data, count, 2, 0);
    }
    return sum_lanes((Vector)bits);
}

extern const CpuCeilingLoops PER_BUILD(ceiling_loops);
const CpuCeilingLoops PER_BUILD(ceiling_loops) = {multiply_add, amx_ceiling_loop, read_all};
