/* Generated numbers must be summed exactly. The user's may lose what a sum in blocks does. */
#include "reduce.h"

#include "workloads/patterns.h"

typedef struct {
    double sum, allowed;
} Expected;

static const char *describe(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_summands(request, problem));
    problem->reference_bytes = sizeof(Expected);
    be_add_array(problem, BE_OUT, problem->dtype, 1);
    return NULL;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    double sum = 0, sizes = 0, count = (double)problem->items;
#pragma omp parallel for simd reduction(+ : sum, sizes) if (parallel : problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        sum += number_at(buffers[REDUCE_IN], problem->dtype, i);
        sizes += fabs(number_at(buffers[REDUCE_IN], problem->dtype, i));
    }
    double share = dtype_of(problem->dtype)->roundoff * (64 + count / 0x1p16) + 0x1p-52 * count;
    *(Expected *)reference =
        (Expected){sum, ((const Columns *)problem->shape)->table ? share * sizes : 0};
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const Expected *expected = reference;
    return excess(number_at(buffers[REDUCE_SUM], problem->dtype, 0) - expected->sum,
                  expected->allowed);
}

const Workload reduce_workloads[] = {
    {.base = {.name = "reduce",
              .summary = "the sum of an array",
              ALONG_ELEMENTS,
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .series = BOTH_PRECISIONS,
              .awkward_sizes = (const size_t[]){1, 17, 1021, 16385, 1200007, 0},
              .describe = describe,
              .generate = generate_summands,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .synonyms = "sum mean reduction norm"},
    {.base.name = NULL},
};
