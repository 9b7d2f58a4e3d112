/* Running sums on the CPU. Their GPU twin is kernels/scan.cu.
 *
 * plain:     the serial loop.
 * tuned:     in each round, every thread sums a block, learns the sum of all before it, and goes
 *            over that block again while it is still in its cache. So memory is read once.
 * streaming: the same, with stores that bypass the caches. */
#include "workloads/scan/scan.h"
#include "sums.h"

/* Two blocks fit the L2 cache, which has at least 1 MiB where there is AVX-512. */
enum { BLOCK_REALS = ((VECTOR_BYTES == 64 ? 256 : 128) << 10) / sizeof(real) };
enum { CARRIED_REALS = 32 * LANES };

static const char *run_plain(const BeCall *call) {
    const real *in = call->buffers[SCAN_IN];
    real *out = call->buffers[SCAN_OUT];
    double sum = 0;
    for (size_t i = 0; i < call->count; i++)
        out[i] = (real)(sum += in[i]);
    return NULL;
}

/* Each lane takes the last, or else the one `shift` before it, or 0. Both must be constants. */
SPECIALISED Vector pick_lanes(Vector value, int shift, bool last) {
#if defined(__clang__)
    Vector picked = {0};
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        picked[lane] = last ? value[LANES - 1] : lane < shift ? 0 : value[lane - shift];
    }
    return picked;
#else
    Mask from = {0};
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        from[lane] = last ? 2 * LANES - 1 : LANES + lane - shift;
    }
    return __builtin_shuffle((Vector){0}, value, from);
#endif
}

SPECIALISED Vector scan_lanes(Vector value) {
    UNROLLED for (int step = 0; step < __builtin_ctz(LANES); step++) {
        value += pick_lanes(value, 1 << step, false);
    }
    return value;
}

/* Only a short stretch is carried in the reals themselves, which keeps the sums accurate. What lies
 * `ahead` is fetched meanwhile, so that memory is read and written at once. */
SPECIALISED double scan_block(const real *in, real *out, size_t count, double before, size_t ahead,
                              bool streams) {
    for (size_t first = 0; first < count; first += CARRIED_REALS) {
        size_t i = first, end = smaller(first + CARRIED_REALS, count);
        Vector base = broadcast((real)before), carry = {0};
        for (; i + LANES <= end; i += LANES) {
            Vector sums = scan_lanes(load(in + i));
            prefetch_to_l2(in, i + ahead);
            put(out + i, sums + carry + base, streams);
            carry += pick_lanes(sums, 0, true);
        }
        if (i < end)
            store_first(out + i, scan_lanes(load_first(in + i, end - i)) + carry + base, end - i);
        before += carry[0];
    }
    return before;
}

/* The sums of two rounds are kept apart, so that one barrier a round will do. */
SPECIALISED void scan_share(const BeCall *call, size_t thread, size_t team, bool streams) {
    const real *in = call->buffers[SCAN_IN];
    real *out = call->buffers[SCAN_OUT];
    double before_round = 0;
    if (team == 1)
        scan_block(in, out, call->count, 0, AHEAD_REALS, streams);
    for (size_t first = 0, round = 0; team > 1 && first < call->count;
         first += team * BLOCK_REALS, round++) {
        Range part =
            share_of(smaller(team * BLOCK_REALS, call->count - first), LINE_REALS, thread, team);
        *slot_of(call->scratch, round % 2, thread, team) =
            sum_reals(in + first + part.first, part.count);
        team_barrier(team);
        double before = before_round;
        for (size_t other = 0; other < team; other++) {
            before = other == thread ? before_round : before;
            before_round += *slot_of(call->scratch, round % 2, other, team);
        }
        scan_block(in + first + part.first, out + first + part.first, part.count, before,
                   team * BLOCK_REALS, streams);
    }
}

static void share_storing(const BeCall *call, size_t thread, size_t team) {
    scan_share(call, thread, team, false);
}

static void share_streaming(const BeCall *call, size_t thread, size_t team) {
    scan_share(call, thread, team, true);
    end_streaming();
}

static const char *open_tuned(BeCall *call) {
    call->scratch_bytes = 2 * (size_t)call->threads * CACHE_LINE_BYTES;
    return NULL;
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, share_storing);
}

static const char *run_streaming(const BeCall *call) {
    return run_shares(call, share_streaming);
}

void PER_BUILD(scan_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "scan", "plain", BE_CPU, OWN_REAL, BE_PLAIN | BE_SERIAL,
         "the serial loop", NULL, run_plain, NULL},
        {sizeof(BeVariant), "scan", "tuned", BE_CPU, OWN_REAL, 0,
         "SIMD, twice over blocks that stay in the cache", open_tuned, run_tuned, NULL},
        {sizeof(BeVariant), "scan", "streaming", BE_CPU, OWN_REAL, 0,
         "the same, with stores that pass the caches by", open_tuned, run_streaming, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
