#include "dense.h"

#include "checks.h"
#include "workloads/patterns.h"
#include "workloads/rounding.h"

typedef enum { GENERAL, SYMMETRIC, DEFINITE, OBLONG } Form;

typedef struct {
    DenseShape shape;
    Form form;
    Columns matrix, vector;
    uint64_t seed; /* of a generated matrix, which the right-hand side is made from too */
} Dense;

/* The workspaces of eigh and svd are counted in 32-bit integers. */
enum { MAX_EDGE = 1 << 17, MAX_WORKSPACE = INT32_MAX };

static const char *check_symmetry(Columns matrix, BeDtype dtype) {
    size_t n = matrix.width;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            double below = columns_value(matrix, i * n + j),
                   above = columns_value(matrix, j * n + i);
            double diagonal =
                sqrt(fabs(columns_value(matrix, i * n + i) * columns_value(matrix, j * n + j)));
            if (fabs(below - above) > 8 * dtype_of(dtype)->roundoff * (fabs(below) + diagonal))
                return refuse_value(
                    matrix, i * n + j,
                    "differs from its mirror image, and the matrix must be symmetric");
        }
    }
    return NULL;
}

/* LU and Cholesky divide by something of each row's size, so every row counts. The solution is at
 * least about as large as b over that size. Rows of zeros are left for the solver to name. */
static const char *check_rows(const Dense *dense, BeDtype dtype) {
    const char *path = dense->matrix.table->name;
    bool general = dense->form == GENERAL;
    size_t n = dense->matrix.width;
    long double solution = 0;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(columns_value(dense->matrix, i * n + i));
        for (size_t j = 0; j < n && general; j++)
            size = fmax(size, fabs(columns_value(dense->matrix, i * n + j)));
        ShortString what =
            short_string("row %zu's %s value is", i + 1, general ? "largest" : "diagonal");
        RETURN_IF_FAILED(check_in_range(path, what.text, dtype, size));
        long double b = dense->vector.table ? fabs(columns_value(dense->vector, i)) : 1;
        solution = size > 0 ? fmaxl(solution, b / size) : solution;
    }
    return general ? check_in_range(path, "the solution would reach about", dtype, solution) : NULL;
}

static const char *check_largest(Columns numbers, BeDtype dtype) {
    return check_in_range(numbers.table->name, "its largest value is", dtype, largest_of(numbers));
}

static const char *check_range(const Dense *dense, BeDtype dtype) {
    RETURN_IF_FAILED(check_largest(dense->matrix, dtype));
    if (dense->vector.table)
        RETURN_IF_FAILED(check_largest(dense->vector, dtype));
    return dense->form == GENERAL || dense->form == DEFINITE ? check_rows(dense, dtype) : NULL;
}

static const char *take_files(const BeRequest *request, BeProblem *problem, Dense *dense,
                              size_t sides[2]) {
    const BeTable *a = request->inputs[0], *b = request->inputs[request->input_count - 1];
    if (request->input_count > (dense->form == GENERAL ? 2 : 1))
        return refuse_input_count(request, "it",
                                  dense->form == GENERAL ? "A, and perhaps b" : "one matrix");
    if (a->rows != a->columns && dense->form != OBLONG)
        return refuse("%s is %zu x %zu, and the matrix must be square", a->name, a->rows,
                      a->columns);
    RETURN_IF_FAILED(take_size(request, a->rows, problem));
    sides[0] = a->rows;
    sides[1] = a->columns;
    dense->matrix = all_columns(a);
    RETURN_IF_FAILED(
        columns_check(dense->matrix, a->rows * a->columns, problem->dtype, FINITE_VALUES));
    if (b != a && b->rows * b->columns != a->rows)
        return refuse("%s has %zu values, and b needs one for each of the %zu rows of %s", b->name,
                      b->rows * b->columns, a->rows, a->name);
    if (b != a) {
        dense->vector = all_columns(b);
        RETURN_IF_FAILED(columns_check(dense->vector, a->rows, problem->dtype, FINITE_VALUES));
    }
    RETURN_IF_FAILED(
        check_sum(request, problem, largest_of(dense->matrix) * (double)(a->rows + a->columns)));
    RETURN_IF_FAILED(check_range(dense, problem->dtype));
    return dense->form == SYMMETRIC || dense->form == DEFINITE
               ? check_symmetry(dense->matrix, problem->dtype)
               : NULL;
}

static const char *take_shape(const BeRequest *request, BeProblem *problem, size_t sides[2]) {
    const char *text = be_option(request, "shape", NULL);
    size_t found = 2;
    const char *wrong = text ? parse_extents(text, sides, 2, &found) : NULL;
    if (wrong || found != 2)
        return refuse("--shape %s: %s", text, wrong ? wrong : "expected MxN, such as 10000x50");
    if (be_option(request, "size", NULL))
        sides[0] = problem->items;
    problem->items = sides[0];
    return NULL;
}

/* No less than LAPACK asks for. */
static double workspace_reals(Form form, double n, double length) {
    if (form != SYMMETRIC && form != OBLONG)
        return 0;
    return 5 * n * (n + 2) + (form == OBLONG ? n * length : 0);
}

/* An array is declared per item where its size divides, because the harness treats any other output
 * as a result that the host must wait for. */
static void add_array(BeProblem *problem, unsigned role, size_t count) {
    bool divides = count % problem->items == 0;
    be_add_array(problem, role | (divides ? BE_PER_ITEM : 0), problem->dtype,
                 divides ? count / problem->items : count);
}

static const char *describe_matrix(const BeRequest *request, BeProblem *problem, Form form) {
    Dense dense = {.form = form, .seed = request->seed};
    size_t sides[2] = {problem->items, problem->items};
    RETURN_IF_FAILED(request->input_count ? take_files(request, problem, &dense, sides)
                                          : take_shape(request, problem, sides));
    bool is_tall = sides[0] > sides[1];
    size_t n = is_tall ? sides[1] : sides[0], length = is_tall ? sides[0] : sides[1];
    if (n > MAX_EDGE || length > INT32_MAX ||
        workspace_reals(form, (double)n, (double)length) > MAX_WORKSPACE)
        return "that is more than LAPACK's 32-bit integers count";
    if (be_option(request, "shape", NULL) || n != length)
        APPEND(problem->params, " by=%zu", sides[1]);
    dense.shape = (DenseShape){(int)n, (int)length, .may_be_singular = request->input_count > 0};
    add_array(problem, BE_IN, n * length);
    return keep_shape(problem, &dense, sizeof dense);
}

static double cube_of(const BeProblem *problem) {
    return pow((double)problem->items, 3);
}

static const char *describe_solve(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_matrix(request, problem, GENERAL));
    add_array(problem, BE_OUT, problem->items);
    add_array(problem, BE_IN, problem->items);
    problem->work = cube_of(problem) * (2.0 / 3 + 2 / (double)problem->items); /* Linpack's count */
    return NULL;
}

static const char *describe_cholesky(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_matrix(request, problem, DEFINITE));
    add_array(problem, BE_OUT, problem->items * problem->items);
    problem->result_columns = problem->items;
    problem->work = cube_of(problem) / 3;
    return NULL;
}

/* These two iterate, so their flops are not known. Their work only has to grow as those do. */
static const char *describe_eigh(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_matrix(request, problem, SYMMETRIC));
    add_array(problem, BE_OUT, problem->items);
    add_array(problem, BE_OUT, problem->items * problem->items);
    problem->work = cube_of(problem);
    return NULL;
}

static const char *describe_svd(const BeRequest *request, BeProblem *problem) {
    RETURN_IF_FAILED(describe_matrix(request, problem, OBLONG));
    const DenseShape *shape = problem->shape;
    size_t n = (size_t)shape->n, length = (size_t)shape->length;
    add_array(problem, BE_OUT, n);
    add_array(problem, BE_OUT, n * n);
    add_array(problem, BE_OUT, n * length);
    problem->work = (double)n * (double)n * (double)length;
    return NULL;
}

/* A random symmetric matrix has eigenvalues up to about 1.2 root n, either way. */
static double entry_at(const Dense *dense, size_t i, size_t j) {
    size_t n = (size_t)dense->shape.n, length = (size_t)dense->shape.length;
    bool mirrors = (dense->form == SYMMETRIC || dense->form == DEFINITE) && j < i;
    size_t at = mirrors ? j * length + i : i * length + j;
    if (dense->matrix.table)
        return columns_value(dense->matrix, dense->matrix.width == length ? at : j * n + i);
    return random_signed(dense->seed, at) +
           (dense->form == DEFINITE && i == j ? 2 * sqrt((double)n) + 2 : 0);
}

/* b = A x, for small whole x. With a random b, x would be so large that in f32 the allowed residual
 * could pass b itself. */
static void make_right_side(const Dense *dense, BeDtype dtype, uint64_t seed, void *b) {
    size_t n = (size_t)dense->shape.n;
#pragma omp parallel for if (n * n >= PARALLEL_ITEMS)
    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (size_t j = 0; j < n; j++)
            sum += entry_at(dense, i, j) * small_whole_number(seed, j);
        set_number(b, dtype, i, sum);
    }
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Dense *dense = problem->shape;
    size_t n = (size_t)dense->shape.n, length = (size_t)dense->shape.length;
    if (buffer != DENSE_A) {
        if (dense->matrix.table)
            fill_summands(dense->vector, problem->dtype, n, seed, data);
        else
            make_right_side(dense, problem->dtype, seed, data);
        return;
    }
#pragma omp parallel for if (n * length >= PARALLEL_ITEMS)
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < length; j++)
            set_number(data, problem->dtype, i * length + j, entry_at(dense, i, j));
}

static const char *fault_of(const BeProblem *problem) {
    return ((const DenseShape *)problem->shape)->fault;
}

static double one_copy(const BeProblem *problem) {
    return (double)be_buffer_bytes(problem, DENSE_A);
}

static double five_copies(const BeProblem *problem) {
    return 5 * one_copy(problem);
}

static const Option shape_option[] = {
    {"shape", "MxN", .help = "the matrix, if it is not square", .reshaping = OPTION_SETS_SIZE},
    {.name = NULL},
};

static const size_t awkward_sizes[] = {1, 2, 33, 130, 0};

#define SOLVER(largest_edge)                                                                       \
    .size_unit = "matrix edge", .traits = BE_TAKES_INPUT, .dtypes = REALS, .usual_size = 1024,     \
    .smallest = 16, .largest = (largest_edge), .growth = 2, .series = BOTH_PRECISIONS,             \
    .awkward_sizes = awkward_sizes, .generate = generate

const Workload dense_workloads[] = {
    {.base = {.name = "solve",
              .summary = "a dense linear system, by LU",
              SOLVER(8192),
              .describe = describe_solve,
              .verify = dense_verify_solve},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE | TRAIT_LINPACK,
     .input_fault = fault_of,
     .workspace_bytes = one_copy,
     .operation = OPERATION_LU,
     .synonyms = "lu linpack hpl gesv inverse inv linsolve"},
    {.base = {.name = "cholesky",
              .summary = "the factor of a positive definite matrix",
              SOLVER(8192),
              .describe = describe_cholesky,
              .verify = dense_verify_cholesky},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE,
     .input_fault = fault_of,
     .operation = OPERATION_CHOLESKY,
     .synonyms = "chol potrf"},
    {.base = {.name = "eigh",
              .summary = "the eigenvalues and vectors of a symmetric matrix",
              SOLVER(4096),
              .work_unit = "n^3 unit",
              .describe = describe_eigh,
              .verify = dense_verify_eigh},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE | TRAIT_UNCOUNTED_FLOPS,
     .workspace_bytes = five_copies,
     .operation = OPERATION_EIGEN,
     .synonyms = "eig eigen eigenvalues syev"},
    {.base = {.name = "svd",
              .summary = "the singular values and vectors of a matrix",
              SOLVER(4096),
              .work_unit = "n^3 unit",
              .awkward_options = (const char *const[]){"", "shape=200x7", "shape=9x70", NULL},
              .describe = describe_svd,
              .verify = dense_verify_svd},
     .suite = SUITE_PATTERNS,
     .needs_columns = first_is_matrix,
     .traits = TRAIT_SIZE_IS_EDGE | TRAIT_UNCOUNTED_FLOPS,
     .options = shape_option,
     .workspace_bytes = five_copies,
     .operation = OPERATION_SVD,
     .synonyms = "pca lstsq pinv gesdd"},
    {.base.name = NULL},
};
