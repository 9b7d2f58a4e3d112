/* With generated numbers, each sum must exceed the one before by exactly its element. */
#include "scan.h"

#include "workloads/patterns.h"

static const char *describe(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_summands(request, problem));
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, 1);
    return NULL;
}

/* A sum is handed on from block to block, and may be rounded each time. */
static double verify_rounded(const BeProblem *problem, void *const *buffers) {
    double roundoff = dtype_of(problem->dtype)->roundoff, sizes = 0, worst = 0;
    long double sum = 0;
    for (size_t i = 0; i < problem->items; i++) {
        double value = number_at(buffers[SCAN_IN], problem->dtype, i);
        sum += value;
        sizes += fabs(value);
        double share = roundoff * (128 + (double)i / 1024) + 0x1p-53 * (double)i;
        double ratio =
            excess((double)(number_at(buffers[SCAN_OUT], problem->dtype, i) - sum), share * sizes);
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    (void)reference;
    if (((const Columns *)problem->shape)->table)
        return verify_rounded(problem, buffers);
    BeDtype dtype = problem->dtype;
    const void *in = buffers[SCAN_IN], *out = buffers[SCAN_OUT];
    size_t faults = number_at(out, dtype, 0) != number_at(in, dtype, 0);
#pragma omp parallel for simd reduction(+ : faults) if (parallel : problem->items >= PARALLEL_ITEMS)
    for (size_t i = 1; i < problem->items; i++)
        faults +=
            number_at(out, dtype, i) != number_at(out, dtype, i - 1) + number_at(in, dtype, i);
    return 2 * (double)faults;
}

const Workload scan_workloads[] = {
    {.base = {.name = "scan",
              .summary = "the running sums of an array",
              ALONG_ELEMENTS,
              .traits = BE_TAKES_INPUT,
              .series = BOTH_PRECISIONS,
              .awkward_sizes = (const size_t[]){1, 17, 1021, 16385, 1200007, 0},
              .describe = describe,
              .generate = generate_summands,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .synonyms = "cumsum prefix prefix-sum"},
    {.base.name = NULL},
};
