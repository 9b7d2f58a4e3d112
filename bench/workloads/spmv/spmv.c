/* out = A in. Generated entries are small whole numbers, so each row must be exact. */
#include "workloads/csr_source.h"

typedef struct {
    double value, allowed;
} ExpectedRow;

static const char *describe(const BeRequest *request, BeProblem *problem) {
    static const char *const kinds[] = {"grid", "graph", NULL};
    size_t kind = 0;
    RETURN_IF_FAILED(choice_option(request, "matrix", kinds, &kind));
    RETURN_IF_FAILED(csr_describe(request, (MatrixKind)kind, problem));
    const CsrShape *shape = problem->shape;
    if (request->input_count)
        APPEND(problem->params, " entries=%d", shape->entries);
    else
        APPEND(problem->params, " matrix=%s", kinds[kind]);
    problem->work = 2.0 * shape->entries;
    problem->reference_bytes = problem->items * sizeof(ExpectedRow);
    return NULL;
}

static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const int *starts = buffers[CSR_STARTS], *columns = buffers[CSR_COLUMNS];
    const Dtype *type = dtype_of(problem->dtype);
    bool is_exact = !((const CsrSource *)problem->shape)->table;
#pragma omp parallel for if (problem->items >= PARALLEL_ITEMS / 8)
    for (size_t row = 0; row < problem->items; row++) {
        double sum = 0, sizes = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++) {
            double term = number_at(buffers[CSR_VALUES], problem->dtype, (size_t)k) *
                          number_at(buffers[CSR_IN], problem->dtype, (size_t)columns[k]);
            sum += term;
            sizes += fabs(term) + type->least_normal;
        }
        double share = fmin(0.25, 2 * type->roundoff * (starts[row + 1] - starts[row] + 1));
        ((ExpectedRow *)reference)[row] = (ExpectedRow){sum, is_exact ? 0 : share * sizes};
    }
    return NULL;
}

static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const ExpectedRow *rows = reference;
    double worst = 0;
#pragma omp parallel for reduction(max : worst) if (problem->items >= PARALLEL_ITEMS)
    for (size_t row = 0; row < problem->items; row++) {
        double ratio = excess(number_at(buffers[CSR_OUT], problem->dtype, row) - rows[row].value,
                              rows[row].allowed);
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

static const Option options[] = {
    {"matrix", "KIND", .help = "grid or graph (a 3-D grid's 7 points; degrees by a power law)"},
    {.name = NULL},
};

const Workload spmv_workloads[] = {
    {.base = {.name = "spmv",
              .summary = "a sparse matrix times a vector",
              .size_unit = "rows",
              .traits = BE_TAKES_INPUT,
              .dtypes = REALS,
              .usual_size = 1 << 18,
              .smallest = 1 << 8,
              .largest = 1 << 22,
              .series = (const char *const[]){"dtype=f32 matrix=grid", "dtype=f64 matrix=grid",
                                              "dtype=f32 matrix=graph", NULL},
              .awkward_sizes = (const size_t[]){1, 5, 1021, 20011, 0},
              .awkward_options = (const char *const[]){"matrix=grid", "matrix=graph", NULL},
              .describe = describe,
              .generate = csr_generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .options = options,
     .takes_sparse = true,
     .model_noun = "the matrix",
     .synonyms = "sparse csr matvec pagerank"},
    {.base.name = NULL},
};
