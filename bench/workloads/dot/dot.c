/* Generated inputs are small whole numbers of either sign, never zero. Every partial sum is then
 * exact in any order, so the answer must be too, and one lost element shows. The textbook bound on
 * a long f32 sum would hide a whole lost slice. reference.c checks the user's own vectors. */
#include "reference.h"
#include "workloads/builtin.h"
#include "workloads/columns.h"
#include "workloads/patterns.h"
#include "workloads/rounding.h"

typedef struct {
    Columns inputs[2]; /* of DOT_X and DOT_Y */
} Vectors;

static const char *find_vectors(const BeRequest *request, Vectors *vectors) {
    const BeTable *x = request->inputs[0], *y = request->inputs[request->input_count - 1];
    if (request->input_count == 1 && x->columns == 2) {
        *vectors = (Vectors){{one_column(x, 0), one_column(x, 1)}};
        return NULL;
    }
    if (request->input_count != 2)
        return refuse_input_count(request, "dot", "two vectors, or one table of two columns");
    for (size_t i = 0; i < 2; i++) {
        const BeTable *table = request->inputs[i];
        if (table->rows > 1 && table->columns > 1)
            return refuse("%s is %zu x %zu, and dot takes vectors; matrices are for matmul",
                          table->name, table->rows, table->columns);
        vectors->inputs[i] = all_columns(table);
    }
    if (x->rows * x->columns != y->rows * y->columns)
        return refuse("%s has %zu values and %s has %zu; dot needs the same number in each",
                      x->name, x->rows * x->columns, y->name, y->rows * y->columns);
    return NULL;
}

static const char *take_inputs(const BeRequest *request, BeProblem *problem, Vectors *vectors) {
    RETURN_IF_FAILED(find_vectors(request, vectors));
    Columns x = vectors->inputs[DOT_X], y = vectors->inputs[DOT_Y];
    size_t length = request->inputs[0]->rows * x.width;
    suit_inputs(request, dot_workloads->base.dtypes, length, problem);
    RETURN_IF_FAILED(columns_check(x, problem->items, problem->dtype, FINITE_VALUES));
    RETURN_IF_FAILED(columns_check(y, problem->items, problem->dtype, FINITE_VALUES));
    long double magnitude = 0;
    for (size_t i = 0; i < problem->items && i < length; i++)
        magnitude += fabsl((long double)columns_value(x, i) * columns_value(y, i));
    double cycles = ceil((double)problem->items / (double)length);
    return check_magnitude(request, problem->dtype, magnitude * cycles);
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Vectors vectors = {0};
    if (request->input_count)
        RETURN_IF_FAILED(take_inputs(request, problem, &vectors));
    problem->work = 2.0 * (double)problem->items;
    problem->reference_bytes = sizeof(ExpectedSum);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, 1);
    be_add_array(problem, BE_OUT, problem->dtype, 1);
    return keep_shape(problem, &vectors, sizeof vectors);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    Columns input = ((const Vectors *)problem->shape)->inputs[buffer];
    fill_summands(input, problem->dtype, problem->items, seed, data);
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    if (((const Vectors *)problem->shape)->inputs[DOT_X].table) {
        *(ExpectedSum *)reference = dot_expect_rounded(problem, buffers);
        return NULL;
    }
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (problem->items >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++)
        sum += number_at(buffers[DOT_X], problem->dtype, i) *
               number_at(buffers[DOT_Y], problem->dtype, i);
    *(ExpectedSum *)reference = (ExpectedSum){sum, 0.25};
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const ExpectedSum *expected = reference;
    return excess(number_at(buffers[DOT_SUM], problem->dtype, 0) - expected->sum,
                  expected->allowed);
}

static bool needs_columns(const BeTable *tables, size_t input, size_t inputs,
                          const Settings *settings) {
    (void)tables, (void)input, (void)settings;
    return inputs == 1;
}

const Workload dot_workloads[] = {
    {.base = {.name = "dot",
              .summary = "the dot product of two vectors",
              .size_unit = "elements",
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .dtypes = BE_F32 | BE_F64,
              .usual_size = 1 << 20,
              .smallest = 1 << 10,
              .largest = 1 << 26,
              .awkward_sizes =
                  (const size_t[]){1, 3, 15, 17, 127, 129, 1021, 4097, 16385, 1200007, 0},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .needs_columns = needs_columns,
     .operation = OPERATION_DOT},
    {.base.name = NULL},
};
