/* A microbenchmark of divergence: the same work on every item, down one of several paths, with the
 * items either grouped by path or shuffled. Every output is checked exactly. */
#include "branch.h"
#include "workloads/builtin.h"

static const char *const orders[] = {"shuffled", "grouped", NULL};

typedef struct {
    size_t paths;
    bool grouped;
} Mix;

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t paths = BRANCH_PATHS, order = 0;
    RETURN_IF_FAILED(count_option(request, "paths", 1, BRANCH_PATHS, &paths));
    RETURN_IF_FAILED(choice_option(request, "order", orders, &order));
    APPEND(problem->params, " paths=%zu order=%s", paths, orders[order]);
    problem->work = (double)problem->items;
    problem->reference_bytes = problem->items * sizeof(uint32_t);
    be_add_buffer(problem, BE_IN | BE_PER_ITEM, sizeof(uint32_t));
    be_add_buffer(problem, BE_OUT | BE_PER_ITEM, sizeof(uint32_t));
    return keep_shape(problem, &(Mix){paths, order == 1}, sizeof(Mix));
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)buffer;
    const Mix *mix = problem->shape;
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        uint64_t bits = random_bits(seed, i);
        size_t path =
            mix->grouped ? i * mix->paths / problem->items : (bits >> 32) * mix->paths >> 32;
        ((uint32_t *)data)[i] =
            (uint32_t)(path << BRANCH_PATH_SHIFT | bits % (1U << BRANCH_PATH_SHIFT));
    }
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS / BRANCH_ROUNDS)
    for (size_t i = 0; i < problem->items; i++) {
        uint32_t x = ((const uint32_t *)buffers[BRANCH_IN])[i], path = x >> BRANCH_PATH_SHIFT;
        for (int round = 0; round < BRANCH_ROUNDS; round++)
            x = (x ^ x >> BRANCH_SHIFT(path)) * BRANCH_MULTIPLIER(path);
        ((uint32_t *)reference)[i] = x;
    }
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return memcmp(buffers[BRANCH_OUT], reference, problem->reference_bytes) == 0 ? 0 : 2;
}

static const Option options[] = {
    {"paths", "N", .help = "how many of the 32 paths are taken"},
    {"order", "ORDER", .help = "shuffled, grouped"},
    {.name = NULL},
};

const Workload branch_workloads[] = {
    {.base = {.name = "branch",
              .summary = "a probe: equal work on each item, down one of up to 32 paths",
              .size_unit = "items",
              .work_unit = "item",
              .traits = BE_SLICEABLE | BE_BRANCHY | BE_PROBE,
              .dtypes = BE_U32,
              .usual_size = 1 << 21,
              .axis = "paths",
              .smallest = 1,
              .largest = BRANCH_PATHS,
              .growth = 2,
              .series = (const char *const[]){"order=shuffled", "order=grouped", NULL},
              .awkward_sizes = (const size_t[]){1, 127, 129, 4095, 4097, 20011, 0},
              .awkward_options = (const char *const[]){"", "paths=3 order=grouped", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .traits = TRAIT_MEASURES_DIVERGENCE,
     .options = options},
    {.base.name = NULL},
};
