/* Three microbenchmarks on one loop, x = x * factor + term. `intensity` varies the steps on each
 * element of a long array, and so the flops a byte. `chains` cuts a fixed total of steps into more
 * and more independent chains, and so varies the parallelism. `transfer` takes one step on more and
 * more elements, and so shows what each way of moving the data costs by itself.
 *
 * The factor and the term are 1, which the variants learn only at run time, and x stays a whole
 * number within 2^24 of zero. Every step is then exact, and one lost step shows. */
#include "intensity.h"
#include "workloads/builtin.h"

enum { MAX_STEPS = 1 << 25 };

static const char *describe_steps(BeProblem *problem, size_t steps) {
    problem->work = 2.0 * (double)problem->items * (double)steps;
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    return keep_shape(problem, &(IntensityShape){steps, 1, 1}, sizeof(IntensityShape));
}

static const char *describe_intensity(const BeRequest *request, BeProblem *problem) {
    size_t steps = 64;
    RETURN_IF_FAILED(count_option(request, "fmas", 1, MAX_STEPS, &steps));
    APPEND(problem->params, " fmas=%zu", steps);
    return describe_steps(problem, steps);
}

static const char *describe_chains(const BeRequest *request, BeProblem *problem) {
    size_t total = 1 << 24;
    RETURN_IF_FAILED(count_option(request, "steps", 1, MAX_STEPS, &total));
    APPEND(problem->params, " steps=%zu", total);
    return describe_steps(problem, (total + problem->items - 1) / problem->items);
}

static const char *describe_transfer(const BeRequest *request, BeProblem *problem) {
    (void)request;
    return describe_steps(problem, 1);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    (void)buffer;
    size_t steps = ((const IntensityShape *)problem->shape)->steps;
    double room = (double)(MAX_STEPS - steps + 1);
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        ((float *)data)[i] = (float)(floor(room * random_fraction(seed, i)) - MAX_STEPS / 2.0);
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    (void)reference;
    const float *in = buffers[INTENSITY_IN], *out = buffers[INTENSITY_OUT];
    double steps = (double)((const IntensityShape *)problem->shape)->steps;
    size_t faults = 0;
#pragma omp parallel for reduction(+ : faults) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        faults += out[i] != in[i] + steps;
    return 2 * (double)faults;
}

const Workload intensity_workloads[] = {
    {.base = {.name = "intensity",
              .summary = "a probe: more and more multiply-adds on each element of an array",
              .size_unit = "elements",
              .traits = BE_SLICEABLE | BE_PROBE,
              .usual_size = 1 << 22,
              .axis = "fmas",
              .smallest = 1,
              .largest = 1 << 14,
              .awkward_sizes = (const size_t[]){1, 63, 65, 191, 193, 300007, 0},
              .awkward_options = (const char *const[]){"fmas=1", "fmas=37", NULL},
              .describe = describe_intensity,
              .generate = generate,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .options = (const Option[]){{"fmas", "N", .help = "multiply-adds on each element",
                                  .unit = "multiply-adds on each element"},
                                 {.name = NULL}}},
    {.base = {.name = "chains",
              .summary = "a probe: a fixed total of dependent steps, cut into independent chains",
              .size_unit = "chains",
              .traits = BE_PROBE,
              .usual_size = 1 << 10,
              .smallest = 1,
              .largest = 1 << 20,
              .awkward_sizes = (const size_t[]){1, 3, 65, 1021, 0},
              .awkward_options = (const char *const[]){"steps=10007", NULL},
              .describe = describe_chains,
              .generate = generate,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .traits = TRAIT_MEASURES_LATENCY,
     .options = (const Option[]){{"steps", "N", .help = "the steps of all chains together (2^24)"},
                                 {.name = NULL}}},
    {.base = {.name = "transfer",
              .summary = "a probe: an array there and back, with next to no work on it",
              .size_unit = "elements",
              .traits = BE_SLICEABLE | BE_PROBE | BE_EVERY_MODE,
              .usual_size = 1 << 20,
              .smallest = 1 << 6,
              .largest = 1 << 24,
              .awkward_sizes = (const size_t[]){1, 193, 0},
              .describe = describe_transfer,
              .generate = generate,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .traits = TRAIT_MEASURES_LINK},
    {.base.name = NULL},
};
