/* The dot product on the CPU. Its GPU twin is kernels/dot.cu.
 *
 * plain: one running sum a thread. Each addition waits for the one before, and the compiler may
 *        not reorder them, since that would change the rounding.
 * tuned: eight running sums, each a whole vector wide, so that no addition waits. Two flops for
 *        two numbers read leave memory as the limit. */
#include "workloads/dot/dot.h"
#include "blas.h"
#include "simd.h"

#include <omp.h>

static void store_result(const BeCall *call, real sum) {
    real *result = call->buffers[DOT_SUM];
    *result = call->first == 0 ? sum : *result + sum;
}

static const char *run_plain(const BeCall *call) {
    const real *x = call->buffers[DOT_X], *y = call->buffers[DOT_Y];
    real sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(call->threads)
    for (size_t i = call->first; i < call->first + call->count; i++)
        sum += x[i] * y[i];
    store_result(call, sum);
    return NULL;
}

enum { SUMS = 8, STRIDE = SUMS * LANES, CACHED_COUNT = (1 << 20) / sizeof(real) };

/* Reads each vector in `streams` places at once. */
SPECIALISED real dot_vectors(const real *x, const real *y, size_t count, size_t streams) {
    Vector sums[SUMS] = {{0}};
    size_t stretch = count / STRIDE * STRIDE / streams, i = stretch * streams;
    for (size_t step = 0; step < stretch; step += STRIDE / streams) {
        UNROLLED for (size_t s = 0; s < SUMS; s++) {
            size_t at = s / (SUMS / streams) * stretch + step + s % (SUMS / streams) * LANES;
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

/* Beyond its own cache, a core gets more bandwidth from four streams than from two. */
static real dot_part(const BeCall *call, Range part) {
    const real *x = (const real *)call->buffers[DOT_X] + call->first + part.first;
    const real *y = (const real *)call->buffers[DOT_Y] + call->first + part.first;
    return part.count > CACHED_COUNT ? dot_vectors(x, y, part.count, 2)
                                     : dot_vectors(x, y, part.count, 1);
}

/* Each thread's sum gets a cache line of its own. */
static const char *open_tuned(BeCall *call) {
    call->scratch_bytes = (size_t)call->threads * CACHE_LINE_BYTES;
    return NULL;
}

/* Long vectors are cut into more parts than threads and handed out as threads come free, since
 * cores do not all get an equal share of the memory's bandwidth. */
static real dot_in_parallel(const BeCall *call) {
    size_t threads = (size_t)call->threads, claimed = 0;
    size_t parts = threads * smaller(16, 1 + call->count / threads / (2 * (size_t)CACHED_COUNT));
    real *thread_sums = call->scratch, total = 0;
#pragma omp parallel num_threads(call->threads)
    {
        size_t thread = (size_t)omp_get_thread_num(), team = team_size();
        real sum = 0;
        for (size_t part = thread; part < parts; part = next_part(&claimed, parts, team))
            sum += dot_part(call, share_of(call->count, STRIDE, part, parts));
        thread_sums[thread * LINE_REALS] = sum;
        for (size_t absent = team + thread; absent < threads; absent += team)
            thread_sums[absent * LINE_REALS] = 0;
    }
    for (size_t thread = 0; thread < threads; thread++)
        total += thread_sums[thread * LINE_REALS];
    return total;
}

static const char *run_tuned(const BeCall *call) {
    if (call->threads == 1) { /* even a one-thread region costs more than a short dot product */
        store_result(call, dot_part(call, (Range){0, call->count}));
        return NULL;
    }
    store_result(call, dot_in_parallel(call));
    return NULL;
}

static const char *run_blas(const BeCall *call) {
    real *x = call->buffers[DOT_X], *y = call->buffers[DOT_Y], *sum = call->buffers[DOT_SUM];
    real before = call->first ? *sum : 0;
    *sum = before + BLAS(dot)((int)call->count, x + call->first, 1, y + call->first, 1);
    return NULL;
}

void PER_BUILD(dot_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "dot", "plain", BE_CPU, REAL_DTYPES, BE_PLAIN,
         "one running sum a thread", NULL, run_plain, NULL},
        {sizeof(BeVariant), "dot", "tuned", BE_CPU, REAL_DTYPES, 0, "SIMD with eight accumulators",
         open_tuned, run_tuned, NULL},
        {sizeof(BeVariant), "dot", "blas", BE_CPU, REAL_DTYPES, BLAS_TRAITS, "the installed CBLAS",
         blas_open, run_blas, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
