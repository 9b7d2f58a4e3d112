/* The dot product on the CPU. Its twin is kernels/dot.cu.
 *
 * plain: one running sum a thread. Each addition waits for the one before, and the compiler may
 *        not reorder them, since that would change the rounding.
 * tuned: eight running sums, each a whole vector wide, so that no addition waits. Two flops for
 *        two numbers read leave memory as the limit. */
#include "simd.h"

static void deliver(const BeCall *call, real sum) {
    real *result = call->buffers[DOT_SUM];
    *result = call->first == 0 ? sum : *result + sum;
}

static const char *run_plain(const BeCall *call) {
    const real *x = call->buffers[DOT_X], *y = call->buffers[DOT_Y];
    real sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++)
        sum += x[i] * y[i];
    deliver(call, sum);
    return NULL;
}

enum { SUMS = 8, STRIDE = SUMS * LANES };

/* The hardware's prefetcher stops at each 4 KiB page. Input that cannot be in a core's own cache
 * is therefore asked for a page ahead. */
enum { AHEAD = 4096 / sizeof(real), CACHED_COUNT = (1 << 20) / sizeof(real) };

SPECIALISED real dot_vectors(const real *x, const real *y, size_t count, bool from_memory) {
    Vector sums[SUMS] = {{0}};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        UNROLLED for (size_t s = 0; s < SUMS; s++) {
            size_t at = i + s * LANES;
            if (from_memory && s * LANES % LINE_REALS == 0) {
                prefetch_to_l2(x, at + AHEAD);
                prefetch_to_l2(y, at + AHEAD);
            }
            sums[s] += load(x + at) * load(y + at);
        }
    }
    Vector sum =
        ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (; i + LANES <= count; i += LANES)
        sum += load(x + i) * load(y + i);
    if (i < count)
        sum += load_first(x + i, count - i) * load_first(y + i, count - i);
    return sum_lanes(sum);
}

static real dot_part(const BeCall *call, Range part) {
    const real *x = (const real *)call->buffers[DOT_X] + call->first + part.first;
    const real *y = (const real *)call->buffers[DOT_Y] + call->first + part.first;
    return part.count > CACHED_COUNT ? dot_vectors(x, y, part.count, true)
                                     : dot_vectors(x, y, part.count, false);
}

/* Each thread's sum gets a cache line of its own. */
static const char *open_tuned(BeCall *call) {
    call->scratch_bytes = (size_t)call->threads * CACHE_LINE_BYTES;
    return NULL;
}

static const char *run_tuned(const BeCall *call) {
    if (call->threads == 1) { /* even a one-thread region costs more than a short dot product */
        deliver(call, dot_part(call, (Range){0, call->count}));
        return NULL;
    }
    size_t parts = (size_t)call->threads;
    real *partial_sums = call->scratch;
#pragma omp parallel num_threads(call->threads)
#pragma omp for schedule(static) nowait
    for (size_t part = 0; part < parts; part++)
        partial_sums[part * LINE_REALS] =
            dot_part(call, share_of(call->count, STRIDE, part, parts));
    real sum = 0;
    for (size_t part = 0; part < parts; part++)
        sum += partial_sums[part * LINE_REALS];
    deliver(call, sum);
    return NULL;
}

void dot_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "dot", "plain", BE_CPU, REAL_DTYPES, BE_PLAIN,
         "one running sum a thread", NULL, run_plain, NULL},
        {sizeof(BeVariant), "dot", "tuned", BE_CPU, REAL_DTYPES, 0, "SIMD with eight accumulators",
         open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
