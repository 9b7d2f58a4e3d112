/* A histogram on the CPU. Its GPU twin is kernels/histogram.cu.
 *
 * tuned: bins are worked out a vector at a time. Each thread counts in tables of its own, in turn,
 * so that neighbouring values in one bin need not wait for each other. */
#include "loops.h"

#include "workloads/histogram/histogram.h"

enum { BATCH = 256, GROUP = 16, MAX_TABLES = 4, SMALL_BINS = 2048, PAGE_COUNTS = 1024 };

typedef uint64_t Pair __attribute__((aligned(sizeof(int)), may_alias)); /* of places */

static const char *histogram_plain(const BeCall *call) {
    const HistogramShape *shape = call->problem->shape;
    const real *in = call->buffers[HISTOGRAM_IN], low = (real)shape->low,
               scale = (real)shape->scale;
    uint32_t *counts = call->buffers[HISTOGRAM_COUNTS];
    size_t first = call->first, end = first + call->count;
    int bins = shape->bins;
    if (first == 0) {
#pragma omp parallel for
        for (int bin = 0; bin < bins; bin++)
            counts[bin] = 0;
    }
#pragma omp parallel for
    for (size_t i = first; i < end; i++) {
        int bin = (int)((in[i] - low) * scale);
#pragma omp atomic
        counts[bin < bins ? bin : bins - 1]++;
    }
    return NULL;
}

/* A line's gap keeps one bin's counters in the tables from lying 4 KiB apart. */
static size_t table_counts(const HistogramShape *shape) {
    return round_up((size_t)shape->bins, 16) + 16;
}

static size_t tables_of(const HistogramShape *shape) {
    return shape->bins <= SMALL_BINS ? MAX_TABLES : 1;
}

/* A page of padding, because a core's prefetcher runs into the next page and would take another
 * thread's counts. */
static size_t thread_counts(const HistogramShape *shape) {
    return round_up(tables_of(shape) * table_counts(shape), PAGE_COUNTS) + PAGE_COUNTS;
}

static const char *open_tuned(BeCall *call) {
    call->scratch_bytes =
        (size_t)call->threads * thread_counts(call->problem->shape) * sizeof(uint32_t);
    return NULL;
}

SPECIALISED void count_batch(const HistogramShape *shape, const real *in, size_t count,
                             uint32_t *tables, int stride) {
    real low = (real)shape->low, scale = (real)shape->scale;
    int places[BATCH], last = shape->bins - 1;
#pragma omp simd
    for (int i = 0; i < (int)count; i++) {
        int bin = (int)((in[i] - low) * scale);
        places[i] = (bin < last ? bin : last) + i % MAX_TABLES * stride;
    }
    size_t i = 0;
    /* A load may have to wait for every earlier store's address, and counts do collide. So places
     * are read a group ahead of the counts, or each would wait for the last. */
    for (; i + GROUP <= count; i += GROUP) {
        uint64_t pairs[GROUP / 2];
        for (size_t line = 0; line < GROUP; line += LINE_REALS)
            prefetch_to_l2(in, i + line + AHEAD_REALS);
        UNROLLED for (size_t j = 0; j < GROUP / 2; j++) {
            pairs[j] = ((volatile Pair *)(places + i))[j];
        }
        UNROLLED for (size_t j = 0; j < GROUP / 2; j++) {
            tables[(uint32_t)pairs[j]]++;
            tables[pairs[j] >> 32]++;
        }
    }
    for (; i < count; i++)
        tables[places[i]]++;
}

static void count_share(const BeCall *call, size_t thread, size_t team) {
    const HistogramShape *shape = call->problem->shape;
    size_t each = table_counts(shape), tables = tables_of(shape);
    uint32_t *all = call->scratch, *own = all + thread * thread_counts(shape),
             *counts = call->buffers[HISTOGRAM_COUNTS];
    Range part = share_of(call->count, BATCH, thread, team),
          bins = share_of((size_t)shape->bins, 16, thread, team);
    const real *in = (const real *)call->buffers[HISTOGRAM_IN] + call->first + part.first;
    int stride = tables > 1 ? (int)each : 0;
    memset(own, 0, tables * each * sizeof *own);
    for (size_t i = 0; i + BATCH <= part.count; i += BATCH)
        count_batch(shape, in + i, BATCH, own, stride);
    count_batch(shape, in + part.count / BATCH * BATCH, part.count % BATCH, own, stride);
    for (size_t table = 1; table < tables; table++)
        for (size_t bin = 0; bin < each; bin++)
            own[bin] += own[table * each + bin];
    team_barrier(team);
    if (call->first == 0)
        memset(counts + bins.first, 0, bins.count * sizeof *counts);
    for (size_t other = 0; other < team; other++)
        for (size_t bin = bins.first; bin < bins.first + bins.count; bin++)
            counts[bin] += all[other * thread_counts(shape) + bin];
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, count_share);
}

void PER_BUILD(histogram_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "histogram", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "atomic adds to shared counts", open_plain_rung, histogram_plain, NULL},
        {sizeof(BeVariant), "histogram", "tuned", BE_CPU, OWN_REAL, 0,
         "SIMD bins, and counts for each thread", open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
