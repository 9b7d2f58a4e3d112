/* Every cell is checked against a plain reference. */
#include "stencil.h"

#include "workloads/patterns.h"

typedef struct {
    StencilShape shape;
    Columns cells;
} Stencil;

static size_t cells_of(const StencilShape *shape) {
    return shape->planes * shape->rows * shape->width;
}

static const char *take_grid(const BeRequest *request, BeProblem *problem, Stencil *stencil) {
    size_t extents[MAX_EXTENTS], dims = 0;
    if (request->input_count > 1)
        return refuse_input_count(request, "it", "one grid");
    RETURN_IF_FAILED(take_extents(request, 2, problem, extents, &dims));
    stencil->shape =
        (StencilShape){extents[0], dims == 3 ? extents[1] : 1, .width = extents[dims - 1]};
    if (dims == 1 || extents[1] < 3)
        return "a grid has two or three dimensions, of at least 3 cells";
    if (request->input_count == 0)
        return NULL;
    stencil->cells = all_columns(request->inputs[0]);
    RETURN_IF_FAILED(
        columns_check(stencil->cells, cells_of(&stencil->shape), problem->dtype, FINITE_VALUES));
    return check_sum(request, problem, 8 * largest_of(stencil->cells));
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Stencil stencil = {0};
    StencilShape *shape = &stencil.shape;
    RETURN_IF_FAILED(take_grid(request, problem, &stencil));
    if (shape->planes < 3 || shape->width < 3)
        return "a grid needs at least 3 cells along each dimension";
    shape->steps = 1;
    RETURN_IF_FAILED(count_option(request, "steps", 1, 1 << 24, &shape->steps));
    APPEND(problem->params, " steps=%zu", shape->steps);
    double steps = (double)shape->steps,
           bytes = (double)(cells_of(shape) * be_dtype_bytes(problem->dtype));
    problem->work = (shape->rows > 1 ? 8 : 6) * (double)cells_of(shape) * steps;
    problem->launches = steps;
    problem->traffic_bytes = 2 * bytes * steps;
    problem->reference_bytes = (size_t)bytes + sizeof(double);
    problem->result_columns = shape->width;
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, shape->rows * shape->width);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, shape->rows * shape->width);
    return keep_shape(problem, &stencil, sizeof stencil);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Stencil *stencil = problem->shape;
    (void)buffer;
    if (stencil->cells.table)
        columns_copy(stencil->cells, cells_of(&stencil->shape), problem->dtype, data);
    else
        fill_uniform(data, problem->dtype, cells_of(&stencil->shape), seed);
}

static void step_row(const StencilShape *shape, BeDtype dtype, size_t row, const void *from,
                     void *to) {
    size_t width = shape->width, plane = shape->rows * width, z = row / shape->rows,
           y = row % shape->rows;
    size_t bytes = be_dtype_bytes(dtype), row_stride = shape->rows > 1 ? width : 0;
    memcpy((char *)to + row * width * bytes, (const char *)from + row * width * bytes,
           width * bytes);
    if (z == 0 || z + 1 == shape->planes || (shape->rows > 1 && (y == 0 || y + 1 == shape->rows)))
        return;
#pragma omp simd
    for (size_t i = row * width + 1; i < (row + 1) * width - 1; i++) {
        double around = number_at(from, dtype, i - 1) + number_at(from, dtype, i + 1) +
                        number_at(from, dtype, i - row_stride) +
                        number_at(from, dtype, i + row_stride) + number_at(from, dtype, i - plane) +
                        number_at(from, dtype, i + plane);
        set_number(to, dtype, i, number_at(from, dtype, i) / 4 + around / 8);
    }
}

/* The reference is the size of the largest input, and then the grid. */
static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const StencilShape *shape = problem->shape;
    void *grids[2] = {(double *)reference + 1, malloc(be_buffer_bytes(problem, STENCIL_IN))};
    const void *from = buffers[STENCIL_IN];
    if (!grids[1])
        return "out of memory";
    *(double *)reference = max_abs(from, problem->dtype, cells_of(shape));
    for (size_t left = shape->steps; left-- > 0; from = grids[left % 2]) {
#pragma omp parallel for if (cells_of(shape) >= PARALLEL_ITEMS / 4)
        for (size_t row = 0; row < shape->planes * shape->rows; row++)
            step_row(shape, problem->dtype, row, from, grids[left % 2]);
    }
    free(grids[1]);
    return NULL;
}

/* A step averages, so no error grows, and each adds only its own rounding. On random data those
 * mostly cancel. On the user's, which may be smooth, they may all lean one way. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const Stencil *stencil = problem->shape;
    const StencilShape *shape = &stencil->shape;
    const Dtype *type = dtype_of(problem->dtype);
    double steps = (double)shape->steps,
           roundings = 8 * (stencil->cells.table ? steps : sqrt(steps));
    const double *largest = reference;
    return excess(
        max_abs_difference(buffers[STENCIL_OUT], largest + 1, problem->dtype, cells_of(shape)),
        fmin(roundings * type->roundoff, 1.0 / 16) * (*largest + type->least_normal));
}

static const Option options[] = {
    {"shape", "HxW", .help = "the grid, as HxW or DxHxW", .reshaping = OPTION_SETS_SIZE},
    {"dims", "N", .yields_to = "shape", .help = "2 or 3, with the size along each (2)"},
    {"steps", "N", .help = "between the copies (1)"},
    {.name = NULL},
};

const Workload stencil_workloads[] = {
    {.base = {.name = "stencil",
              .summary = "steps of heat diffusion on a grid",
              .size_unit = "grid edge",
              .traits = BE_TAKES_INPUT,
              .dtypes = REALS,
              .usual_size = 1024,
              .smallest = 16,
              .largest = 8192,
              .growth = 2,
              .series = (const char *const[]){"dtype=f32 steps=10", "dtype=f64 steps=10",
                                              "dtype=f32 dims=3 steps=10", NULL},
              .awkward_sizes = (const size_t[]){3, 17, 64, 0},
              .awkward_options =
                  (const char *const[]){"", "steps=4", "dims=3 steps=3", "shape=5x20011 steps=2",
                                        "shape=700x4 steps=2", "shape=7x150x1028 steps=2", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE,
     .options = options,
     .steps_option = "steps",
     .synonyms = "heat diffusion jacobi laplace pde"},
    {.base.name = NULL},
};
