/* The sum of an array, on the CPU. Its GPU twin is kernels/reduce.cu. */
#include "sums.h"

#include "workloads/reduce/reduce.h"

static const char *reduce_plain(const BeCall *call) {
    const real *in = call->buffers[REDUCE_IN];
    real *result = call->buffers[REDUCE_SUM];
    size_t first = call->first, end = first + call->count;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t i = first; i < end; i++)
        sum += in[i];
    *result = (real)(first == 0 ? sum : *result + sum);
    return NULL;
}

static const char *open_tuned(BeCall *call) {
    call->scratch_bytes = (size_t)call->threads * CACHE_LINE_BYTES;
    return NULL;
}

static void sum_share(const BeCall *call, size_t thread, size_t team) {
    Range part = share_of(call->count, LINE_REALS, thread, team);
    *slot_of(call->scratch, 0, thread, team) =
        sum_reals((const real *)call->buffers[REDUCE_IN] + call->first + part.first, part.count);
    for (size_t absent = team + thread; absent < (size_t)call->threads; absent += team)
        *slot_of(call->scratch, 0, absent, team) = 0;
}

static const char *run_tuned(const BeCall *call) {
    real *result = call->buffers[REDUCE_SUM];
    double total = call->first == 0 ? 0 : *result;
    run_shares(call, sum_share);
    for (size_t thread = 0; thread < (size_t)call->threads; thread++)
        total += *slot_of(call->scratch, 0, thread, 0);
    *result = (real)total;
    return NULL;
}

void PER_BUILD(reduce_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "reduce", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "one running sum a thread", open_plain_rung, reduce_plain, NULL},
        {sizeof(BeVariant), "reduce", "tuned", BE_CPU, OWN_REAL, 0, "SIMD with eight accumulators",
         open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
