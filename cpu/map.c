/* One formula on each element, on the CPU. Its GPU twin is kernels/map.cu.
 *
 * tuned:     whole vectors, with an exponential of our own.
 * streaming: the same, with stores that bypass the caches. */
#include "loops.h"

#include "workloads/map/map.h"

#include <math.h>

static const char *map_plain(const BeCall *call) {
    const MapShape *shape = call->problem->shape;
    const real *x = call->buffers[MAP_X], *y = call->buffers[MAP_Y];
    real *out = call->buffers[MAP_OUT];
    size_t first = call->first, end = first + call->count;
    if (shape->op == MAP_TRIAD) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = x[i] + TRIAD_FACTOR * y[i];
    }
    if (shape->op == MAP_EXP) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = sizeof(real) == sizeof(float) ? expf((float)x[i]) : (real)exp(x[i]);
    }
    if (shape->op == MAP_THRESHOLD) {
#pragma omp parallel for
        for (size_t i = first; i < end; i++)
            out[i] = x[i] > (real)0.5 ? 1 : 0;
    }
    return NULL;
}

/* An exponential is one long chain of multiply-adds, so several go side by side. */
enum { AT_ONCE = 4 };

/* e^x = 2^k e^r, with k whole and r within half of log 2 of zero, where Taylor's series is short.
 * 2^k is applied in two halves, so that results near either end of the range come out right. Adding
 * `rounder` leaves k, with both halves' biases, in the lowest bits. */
SPECIALISED void exponentials(Vector *x, size_t count) {
    enum { FRACTION_BITS = ELEMENT_BITS == 32 ? 23 : 52, BIAS = ELEMENT_BITS == 32 ? 127 : 1023 };
    enum { TERMS = ELEMENT_BITS == 32 ? 7 : 13 };
    static const double factorials[] = {
        1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800};
    const Vector least = broadcast((real)(BIAS * -0.9)),
                 rounder = broadcast((real)((3LL << (FRACTION_BITS - 1)) + 2LL * BIAS));
    const double log2_head = ELEMENT_BITS == 32 ? 0x1.62e4p-1 : 0x1.62e42feep-1;
    const double log2_tail = ELEMENT_BITS == 32 ? 0x1.7f7d1cf79abcap-20 : 0x1.a39ef35793c76p-33;
    Vector rounded[AT_ONCE], r[AT_ONCE];
    UNROLLED for (size_t v = 0; v < count; v++) {
        Vector power = choose(x[v] < least, least, x[v]);
        rounded[v] = power * (real)M_LOG2E + rounder;
        Vector k = rounded[v] - rounder;
        r[v] = power - k * (real)log2_head - k * (real)log2_tail;
        x[v] = broadcast((real)(1 / factorials[TERMS]));
    }
    UNROLLED for (int term = TERMS - 1; term >= 0; term--) {
        UNROLLED for (size_t v = 0; v < count; v++) {
            x[v] = x[v] * r[v] + (real)(1 / factorials[term]);
        }
    }
    UNROLLED for (size_t v = 0; v < count; v++) {
        Bits whole = (Bits)rounded[v], half = whole >> 1 << FRACTION_BITS;
        x[v] = x[v] * (Vector)half * (Vector)((whole << FRACTION_BITS) - half);
    }
}

SPECIALISED void apply(MapOp op, Vector *x, const Vector *y, size_t count) {
    if (op == MAP_EXP) {
        exponentials(x, count);
        return;
    }
    UNROLLED for (size_t v = 0; v < count; v++) {
        x[v] = op == MAP_TRIAD ? x[v] + (real)TRIAD_FACTOR * y[v]
                               : choose(x[v] > (real)0.5, broadcast(1), broadcast(0));
    }
}

SPECIALISED void map_part(MapOp op, bool streams, const BeCall *call, Range part) {
    const real *x = call->buffers[MAP_X], *y = call->buffers[op == MAP_TRIAD ? MAP_Y : MAP_X];
    real *out = call->buffers[MAP_OUT];
    const size_t step = (size_t)AT_ONCE * LANES;
    size_t i = call->first + part.first, end = i + part.count;
    while (i < end) {
        Vector xs[AT_ONCE], ys[AT_ONCE];
        for (; i % LANES == 0 && i + step <= end; i += step) {
            UNROLLED for (size_t v = 0; v < AT_ONCE; v++) {
                xs[v] = load(x + i + v * LANES);
                ys[v] = load(y + i + v * LANES);
                /* The loop's body is too long for out-of-order execution to reach the next
                 * loads. */
                if (op == MAP_EXP && v * LANES % LINE_REALS == 0)
                    prefetch_to_l2(x, i + v * LANES + AHEAD_REALS);
            }
            apply(op, xs, ys, AT_ONCE);
            UNROLLED for (size_t v = 0; v < AT_ONCE; v++) {
                put(out + i + v * LANES, xs[v], streams);
            }
        }
        size_t count = smaller(LANES - i % LANES, end - i);
        if (count > 0) {
            xs[0] = load_first(x + i, count);
            ys[0] = load_first(y + i, count);
            apply(op, xs, ys, 1);
            store_first(out + i, xs[0], count);
        }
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
