/* The inputs are small whole numbers of either sign, never zero. Every partial sum is then exact in
 * any order, so the answer must be too, and one lost element shows. The textbook bound on a long
 * f32 sum would hide a whole lost slice. */
#include "builtin.h"

static const char *describe(const BeRequest *request, BeProblem *problem) {
    (void)request;
    problem->work = 2.0 * (double)problem->items;
    problem->reference_bytes = sizeof(double);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_OUT, problem->dtype, 1);
    return NULL;
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    static const double values[] = {-4, -3, -2, -1, 1, 2, 3, 4};
    (void)buffer;
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        set_real(data, problem->dtype, i, values[random_bits(seed, i) >> 61]);
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        sum +=
            real_at(buffers[DOT_X], problem->dtype, i) * real_at(buffers[DOT_Y], problem->dtype, i);
    *(double *)reference = sum;
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return excess(real_at(buffers[DOT_SUM], problem->dtype, 0) - *(const double *)reference, 0.25);
}

const BeWorkload dot_workload = {
    .struct_bytes = sizeof(BeWorkload),
    .name = "dot",
    .summary = "the dot product of two vectors",
    .size_unit = "elements",
    .work_unit = "flop",
    .traits = BE_SLICEABLE,
    .dtypes = BE_F32 | BE_F64,
    .usual_dtype = BE_F32,
    .usual_size = 1 << 20,
    .axis = "size",
    .smallest = 1 << 10,
    .largest = 1 << 26,
    .growth = 4,
    .awkward_sizes = (const size_t[]){1, 3, 15, 17, 127, 129, 1021, 4097, 16385, 1200007, 0},
    .describe = describe,
    .generate = generate,
    .expect = expect,
    .verify = verify,
};
