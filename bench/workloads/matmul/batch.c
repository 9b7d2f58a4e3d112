/* As for one product, C r must equal A (B r), row by row. */
#include "batch.h"

#include "workloads/patterns.h"
#include "workloads/rounding.h"

enum { MAX_EDGE = 4096 };

typedef struct {
    BatchShape shape;
    Columns inputs[2];
} Batch;

typedef struct {
    double value, sizes; /* of A (B r), and the sum of its terms' */
} ExpectedRow;

/* Each file has a matrix in each row. */
static const char *take_files(const BeRequest *request, BeProblem *problem, Batch *batch) {
    if (request->input_count != 2)
        return refuse_input_count(request, "a batch", "two: the As, and then the Bs");
    size_t columns = request->inputs[0]->columns, edge = (size_t)round(sqrt((double)columns));
    if (edge * edge != columns || request->inputs[1]->columns != columns)
        return "for a batch, each row of both inputs must be one square matrix, of the same edge";
    RETURN_IF_FAILED(take_size(request, edge, problem));
    for (size_t i = 0; i < 2; i++) {
        batch->inputs[i] = all_columns(request->inputs[i]);
        RETURN_IF_FAILED(columns_check(batch->inputs[i], batch->shape.batch * columns,
                                       problem->dtype, FINITE_VALUES));
    }
    return check_magnitude(request, problem->dtype,
                           (long double)largest_of(batch->inputs[0]) *
                               largest_of(batch->inputs[1]) * (double)columns);
}

const char *batch_describe(const BeRequest *request, BeProblem *problem) {
    Batch batch = {.shape.batch = request->input_count ? request->inputs[0]->rows : 4096};
    RETURN_IF_FAILED(count_option(request, "batch", 1, INT32_MAX, &batch.shape.batch));
    if (request->input_count)
        RETURN_IF_FAILED(take_files(request, problem, &batch));
    size_t edge = problem->items, rows = batch.shape.batch * edge;
    if (edge > MAX_EDGE)
        return refuse("the edge of a batch's matrices may be up to %d", MAX_EDGE);
    batch.shape.edge = (int)edge;
    APPEND(problem->params, " batch=%zu", batch.shape.batch);
    problem->work = 2.0 * (double)rows * (double)edge * (double)edge;
    problem->reference_bytes = rows * sizeof(ExpectedRow);
    problem->result_columns = edge * edge;
    for (size_t buffer = MATMUL_A; buffer <= MATMUL_C; buffer++)
        be_add_array(problem, (buffer == MATMUL_C ? BE_OUT : BE_IN) | BE_PER_ITEM, problem->dtype,
                     rows);
    return keep_shape(problem, &batch, sizeof batch);
}

void batch_generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Batch *batch = problem->shape;
    fill_summands(batch->inputs[buffer], problem->dtype,
                  batch->shape.batch * problem->items * problem->items, seed, data);
}

/* Whole numbers that all differ, so that generated products are checked exactly. */
static double weight_of(size_t column) {
    return (double)(column % 2 ? -1 : 1) * (double)(column + 1);
}

static ExpectedRow project(const BeProblem *problem, const void *matrices, size_t row) {
    ExpectedRow projected = {0, 0};
    for (size_t j = 0; j < problem->items; j++) {
        double term = number_at(matrices, problem->dtype, row * problem->items + j) * weight_of(j);
        projected.value += term;
        projected.sizes += fabs(term);
    }
    return projected;
}

const char *batch_expect(const BeProblem *problem, void *const *buffers, void *reference) {
    size_t edge = problem->items, count = ((const BatchShape *)problem->shape)->batch;
    ExpectedRow *rows = reference;
#pragma omp parallel for if (count * edge * edge >= PARALLEL_ITEMS)
    for (size_t first = 0; first < count * edge; first += edge) {
        ExpectedRow b_times_r[MAX_EDGE];
        for (size_t p = 0; p < edge; p++)
            b_times_r[p] = project(problem, buffers[MATMUL_B], first + p);
        for (size_t row = first; row < first + edge; row++) {
            rows[row] = (ExpectedRow){0, 0};
            for (size_t p = 0; p < edge; p++) {
                double a = number_at(buffers[MATMUL_A], problem->dtype, row * edge + p);
                rows[row].value += a * b_times_r[p].value;
                rows[row].sizes += fabs(a) * b_times_r[p].sizes;
            }
        }
    }
    return NULL;
}

double batch_verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const Batch *batch = problem->shape;
    const Dtype *type = dtype_of(problem->dtype);
    const ExpectedRow *rows = reference;
    size_t edge = problem->items, row_count = batch->shape.batch * edge;
    double share = batch->inputs[0].table ? 4 * (double)edge * type->roundoff : 0, worst = 0;
#pragma omp parallel for reduction(max : worst) if (row_count * edge >= PARALLEL_ITEMS)
    for (size_t row = 0; row < row_count; row++) {
        double ratio =
            excess(project(problem, buffers[MATMUL_C], row).value - rows[row].value,
                   share * (rows[row].sizes + (double)(edge * edge) * type->least_normal));
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}
