/* One formula on each element, on the CPU. Its twin is kernels/map.cu.
 *
 * tuned:     whole vectors, with an exponential of our own.
 * streaming: the same, with stores that pass the caches by. */
#include "loops.h"

#include "workloads/map_plain.h"

/* e^x = 2^k e^r, with k whole and r within half of log 2 of zero, where Taylor's series is short.
 * 2^k is applied in two halves, so that results near either end of the range come out right. */
static inline Vector exponential(Vector x) {
    enum { FRACTION_BITS = ELEMENT_BITS == 32 ? 23 : 52, BIAS = ELEMENT_BITS == 32 ? 127 : 1023 };
    enum { TERMS = ELEMENT_BITS == 32 ? 7 : 13 };
    static const double factorials[] = {
        1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800};
    const Vector limit = broadcast((real)(BIAS * 0.9)),
                 rounder = broadcast((real)(3LL << (FRACTION_BITS - 1)));
    const double log2_head = ELEMENT_BITS == 32 ? 0x1.62e4p-1 : 0x1.62e42feep-1;
    const double log2_tail = ELEMENT_BITS == 32 ? 0x1.7f7d1cf79abcap-20 : 0x1.a39ef35793c76p-33;
    x = choose(x < -limit, -limit, x);
    Vector rounded = x * (real)M_LOG2E + rounder, k = rounded - rounder;
    Vector r = x - k * (real)log2_head - k * (real)log2_tail,
           sum = broadcast((real)(1 / factorials[TERMS]));
    UNROLLED for (int term = TERMS - 1; term >= 0; term--) {
        sum = sum * r + (real)(1 / factorials[term]);
    }
    Mask whole = (Mask)rounded - (Mask)rounder, half = whole >> 1;
    return sum * (Vector)((half + BIAS) << FRACTION_BITS) *
           (Vector)((whole - half + BIAS) << FRACTION_BITS);
}

SPECIALISED Vector apply(MapOp op, Vector x, Vector y) {
    if (op == MAP_TRIAD)
        return x + (real)TRIAD_FACTOR * y;
    return op == MAP_EXP ? exponential(x) : choose(x > (real)0.5, broadcast(1), broadcast(0));
}

SPECIALISED void map_part(MapOp op, bool streams, const BeCall *call, Range part) {
    const real *x = call->buffers[MAP_X], *y = call->buffers[op == MAP_TRIAD ? MAP_Y : MAP_X];
    real *out = call->buffers[MAP_OUT];
    size_t i = call->first + part.first, end = i + part.count;
    while (i < end) {
        for (; i % LANES == 0 && i + LANES <= end; i += LANES)
            put(out + i, apply(op, load(x + i), load(y + i)), streams);
        size_t count = smaller(LANES - i % LANES, end - i);
        if (count > 0)
            store_first(out + i, apply(op, load_first(x + i, count), load_first(y + i, count)),
                        count);
        i += count;
    }
}

SPECIALISED void map_share(const BeCall *call, size_t thread, size_t team, bool streams) {
    MapOp op = ((const MapShape *)call->problem->shape)->op;
    Range part = share_of(call->count, LINE_REALS, thread, team);
    if (op == MAP_TRIAD)
        map_part(MAP_TRIAD, streams, call, part);
    else if (op == MAP_EXP)
        map_part(MAP_EXP, streams, call, part);
    else
        map_part(MAP_THRESHOLD, streams, call, part);
}

static void share_storing(const BeCall *call, size_t thread, size_t team) {
    map_share(call, thread, team, false);
}

static void share_streaming(const BeCall *call, size_t thread, size_t team) {
    map_share(call, thread, team, true);
    end_streaming();
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, share_storing);
}

static const char *run_streaming(const BeCall *call) {
    return run_shares(call, share_streaming);
}

void PER_BUILD(map_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "map", "plain", BE_CPU, OWN_REAL, BE_PLAIN, "the formula in a loop",
         open_plain_rung, map_plain, NULL},
        {sizeof(BeVariant), "map", "tuned", BE_CPU, OWN_REAL, 0, "SIMD", NULL, run_tuned, NULL},
        {sizeof(BeVariant), "map", "streaming", BE_CPU, OWN_REAL, 0,
         "SIMD, with stores that pass the caches by", NULL, run_streaming, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
