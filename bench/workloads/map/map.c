/* Each element is checked. The exponentials come from the C library, once. */
#include "map.h"

#include "workloads/patterns.h"

typedef struct {
    MapShape shape;
    Columns inputs[2];
} Map;

static const char *const op_names[] = {"triad", "exp", "threshold", NULL};
static const double flops[] = {[MAP_TRIAD] = 2, [MAP_EXP] = 16, [MAP_THRESHOLD] = 1};

static const char *check_range(const BeRequest *request, const BeProblem *problem, const Map *map) {
    double low = 0, high = 0;
    if (map->shape.op == MAP_TRIAD)
        return check_sum(request, problem,
                         largest_of(map->inputs[0]) + TRIAD_FACTOR * largest_of(map->inputs[1]));
    find_range(map->inputs[0], &low, &high);
    return map->shape.op == MAP_EXP ? check_sum(request, problem, exp(high)) : NULL;
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    size_t op = 0;
    RETURN_IF_FAILED(choice_option(request, "op", op_names, &op));
    Map map = {.shape.op = (MapOp)op};
    size_t inputs = op == MAP_TRIAD ? 2 : 1;
    if (request->input_count && request->input_count != inputs)
        return refuse_input_count(request, op_names[op],
                                  inputs == 2 ? "two: x, and then y" : "one");
    for (size_t i = 0; i < inputs; i++)
        RETURN_IF_FAILED(take_elements(request, i, problem, &map.inputs[i]));
    if (request->input_count)
        RETURN_IF_FAILED(check_range(request, problem, &map));
    APPEND(problem->params, " op=%s", op_names[op]);
    problem->work = flops[op] * (double)problem->items;
    problem->reference_bytes = op == MAP_EXP ? problem->items * be_dtype_bytes(problem->dtype) : 0;
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, 1);
    for (size_t i = 0; i < inputs; i++)
        be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    return keep_shape(problem, &map, sizeof map);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Map *map = problem->shape;
    Columns input = map->inputs[buffer - MAP_X];
    double scale = map->shape.op == MAP_EXP ? 20 : 1,
           shift = map->shape.op == MAP_THRESHOLD ? 0.5 : 0;
    if (input.table) {
        columns_copy(input, problem->items, problem->dtype, data);
        return;
    }
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        set_number(data, problem->dtype, i, shift + scale * random_signed(seed, i));
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    size_t count = ((const MapShape *)problem->shape)->op == MAP_EXP ? problem->items : 0;
#pragma omp parallel for if (count >= PARALLEL_ITEMS / 8)
    for (size_t i = 0; i < count; i++)
        set_number(reference, problem->dtype, i, exp(number_at(buffers[MAP_X], problem->dtype, i)));
    return NULL;
}

/* Vector libraries promise their exponentials to 4 units in the last place. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    MapOp op = ((const MapShape *)problem->shape)->op;
    BeDtype dtype = problem->dtype;
    double roundoff = dtype_of(dtype)->roundoff, tiny = dtype_of(dtype)->least_normal, worst = 0;
#pragma omp parallel for reduction(max : worst) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        double x = number_at(buffers[MAP_X], dtype, i), right = x > 0.5, allowed = 0;
        if (op == MAP_TRIAD) {
            double term = TRIAD_FACTOR * number_at(buffers[MAP_Y], dtype, i);
            right = x + term;
            allowed = 4 * roundoff * (fabs(x) + fabs(term));
        } else if (op == MAP_EXP) {
            right = number_at(reference, dtype, i);
            allowed = 10 * roundoff * right;
        }
        double ratio = excess(number_at(buffers[MAP_OUT], dtype, i) - right, allowed + tiny);
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

static const Option options[] = {{"op", "NAME", .help = "triad, exp or threshold"}, {.name = NULL}};

const Workload map_workloads[] = {
    {.base = {.name = "map",
              .summary = "one formula on each element of an array",
              ALONG_ELEMENTS,
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .series = (const char *const[]){"dtype=f32 op=triad", "dtype=f64 op=triad",
                                              "dtype=f32 op=exp", "dtype=f32 op=threshold", NULL},
              .awkward_sizes = (const size_t[]){1, 17, 1021, 70001, 0},
              .awkward_options = (const char *const[]){"op=triad", "op=exp", "op=threshold", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .options = options,
     .synonyms = "axpy saxpy triad exp threshold elementwise stream"},
    {.base.name = NULL},
};
