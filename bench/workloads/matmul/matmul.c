/* C = A B is checked without computing it again: for a random vector r, C r must equal A (B r),
 * which takes only three passes in f64. One wrong element of C moves its row's result. reference.c
 * checks the user's own matrices, and exact.c whole numbers. */
#include "batch.h"
#include "exact.h"
#include "reference.h"
#include "workloads/builtin.h"
#include "workloads/columns.h"
#include "workloads/rounding.h"

typedef struct {
    double value;    /* of A (B r) */
    double variance; /* the sum of the squares of all the terms in it */
} ExpectedRow;

typedef struct {
    BeMatmulShape shape; /* first, as that is all that the variants see */
    Columns inputs[2];   /* of MATMUL_A and MATMUL_B */
} Factors;

static bool has_user_input(const BeProblem *problem) {
    return ((const Factors *)problem->shape)->inputs[MATMUL_A].table;
}

static const char *take_shape(const BeRequest *request, BeProblem *problem, Factors *factors) {
    const char *text = be_option(request, "shape", NULL);
    size_t edges[3] = {problem->items, problem->items, problem->items}, found = 3;
    const char *wrong = text ? parse_extents(text, edges, 3, &found) : NULL;
    if (wrong || found != 3)
        return refuse("--shape %s: %s", text, wrong ? wrong : "expected MxNxK, such as 64x1000x32");
    size_t m = be_option(request, "size", NULL) ? problem->items : edges[0], n = edges[1],
           k = edges[2];
    RETURN_IF_FAILED(count_option(request, "n", 1, (size_t)1 << 53, &n));
    RETURN_IF_FAILED(count_option(request, "k", 1, (size_t)1 << 53, &k));
    if ((double)n * (double)k > 0x1p56)
        return "the matrices are larger than any memory";
    if (text || be_option(request, "n", NULL) || be_option(request, "k", NULL))
        APPEND(problem->params, " n=%zu k=%zu", n, k); /* M is the size */
    if (!dtype_is_real(problem->dtype) && k > MAX_EXACT_DEPTH)
        return refuse("k is %zu, and past %d the sums of %s products could overflow i32", k,
                      MAX_EXACT_DEPTH, dtype_of(problem->dtype)->name);
    problem->items = m;
    problem->reference_bytes = m * sizeof(ExpectedRow) + n * sizeof(double);
    problem->result_columns = n;
    factors->shape = (BeMatmulShape){n, k};
    return NULL;
}

/* No sum in the product can pass that of the largest values in A's columns and B's rows. */
static const char *check_range(const BeRequest *request, const BeProblem *problem, size_t rows) {
    const BeTable *a = request->inputs[MATMUL_A], *b = request->inputs[MATMUL_B];
    double *largest = calloc(a->columns, sizeof *largest);
    if (!largest)
        return "out of memory";
    for (size_t i = 0; i < rows; i++) {
        for (size_t p = 0; p < a->columns; p++) {
            double size = fabs(be_number_at(a->values, a->dtype, i * a->columns + p));
            largest[p] = size > largest[p] ? size : largest[p];
        }
    }
    long double magnitude = 0;
    for (size_t p = 0; p < a->columns; p++) {
        double most = 0;
        for (size_t j = 0; j < b->columns; j++) {
            double size = fabs(be_number_at(b->values, b->dtype, p * b->columns + j));
            most = size > most ? size : most;
        }
        magnitude += (long double)largest[p] * most;
    }
    free(largest);
    if (dtype_is_real(problem->dtype))
        return check_magnitude(request, dtype_of_sums(problem->dtype), magnitude);
    return magnitude > INT32_MAX
               ? refuse("%s: the sums of products may reach %.3Lg, which is too large for i32",
                        a->name, magnitude)
               : NULL;
}

static const char *take_inputs(const BeRequest *request, BeProblem *problem, Factors *factors) {
    if (request->input_count != 2)
        return refuse_input_count(request, "matmul", "two: A, and then B");
    if (be_option(request, "shape", NULL) || be_option(request, "n", NULL) ||
        be_option(request, "k", NULL))
        return "--shape and --input exclude each other: the files give the shape";
    const BeTable *a = request->inputs[MATMUL_A], *b = request->inputs[MATMUL_B];
    if (a->columns != b->rows)
        return refuse("the shapes do not match: %s is %zu x %zu and %s is %zu x %zu, and A needs "
                      "as many columns as B has rows",
                      a->name, a->rows, a->columns, b->name, b->rows, b->columns);
    size_t n = b->columns, k = b->rows;
    *factors = (Factors){{n, k}, {all_columns(a), all_columns(b)}};
    suit_inputs(request, matmul_workloads->base.dtypes, a->rows, problem);
    APPEND(problem->params, " n=%zu k=%zu", n, k);
    problem->reference_bytes = own_product_reference_bytes(problem->items, n);
    problem->result_columns = n > 1 ? n : 0;
    size_t rows = problem->items < a->rows ? problem->items : a->rows;
    RETURN_IF_FAILED(columns_check(all_columns(a), rows * k, problem->dtype, FINITE_VALUES));
    RETURN_IF_FAILED(columns_check(all_columns(b), k * n, problem->dtype, FINITE_VALUES));
    return check_range(request, problem, rows);
}

static const char *describe(const BeRequest *request, BeProblem *problem) {
    Factors factors = {0};
    RETURN_IF_FAILED((request->input_count ? take_inputs : take_shape)(request, problem, &factors));
    size_t n = factors.shape.n, k = factors.shape.k;
    problem->work = 2.0 * (double)problem->items * (double)n * (double)k;
    be_add_array(problem, BE_IN | BE_PER_ITEM, problem->dtype, k);
    be_add_array(problem, BE_IN | BE_MODEL, problem->dtype, k * n);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, dtype_of_sums(problem->dtype), n);
    return keep_shape(problem, &factors, sizeof factors);
}

static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const Factors *factors = problem->shape;
    size_t count = factors->shape.k * (buffer == MATMUL_A ? problem->items : factors->shape.n);
    if (has_user_input(problem))
        columns_copy(factors->inputs[buffer], count, problem->dtype, data);
    else if (dtype_is_real(problem->dtype))
        fill_uniform(data, problem->dtype, count, seed);
    else
        exact_product_generate(data, count, seed);
}

/* One row of a matrix times r. */
static ExpectedRow project(const void *matrix, BeDtype dtype, size_t row, size_t n,
                           const double *r) {
    double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (size_t j = 0; j < n; j++) {
        double term = number_at(matrix, dtype, row * n + j) * r[j];
        sum += term;
        squares += term * term;
    }
    return (ExpectedRow){sum, squares};
}

/* The reference is an ExpectedRow for each row, and then r, none of whose entries is near zero. */
static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    if (!dtype_is_real(problem->dtype))
        return exact_product_expect(problem, buffers, reference);
    if (has_user_input(problem))
        return own_product_expect(problem, buffers, reference);
    const BeMatmulShape *shape = problem->shape;
    size_t m = problem->items, n = shape->n, k = shape->k;
    ExpectedRow *rows = reference, *b_times_r = malloc(k * sizeof *b_times_r);
    double *r = (double *)(rows + m);
    if (!b_times_r)
        return "out of memory";
    for (size_t j = 0; j < n; j++)
        r[j] = random_weight(j);
#pragma omp parallel for if (k * n >= PARALLEL_ITEMS)
    for (size_t p = 0; p < k; p++)
        b_times_r[p] = project(buffers[MATMUL_B], problem->dtype, p, n, r);
#pragma omp parallel for if (m * k >= PARALLEL_ITEMS)
    for (size_t i = 0; i < m; i++) {
        rows[i] = (ExpectedRow){0, 0};
        for (size_t p = 0; p < k; p++) {
            double a = number_at(buffers[MATMUL_A], problem->dtype, i * k + p);
            rows[i].value += a * b_times_r[p].value;
            rows[i].variance += a * a * b_times_r[p].variance;
        }
    }
    free(b_times_r);
    return NULL;
}

/* Rounding errors add like a random walk, whose standard deviation is at most about half of `noise`
 * times the root of the terms' squares. The worst-case bound, which grows with k and not with its
 * root, would hide a wrong element of a large product. The check's own f64 sums count. Tensor cores
 * truncate their sums instead of rounding them, once for 8 or more terms, and those errors do add
 * up. A narrow type's products are exact. */
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    if (!dtype_is_real(problem->dtype))
        return exact_product_verify(problem, buffers, reference);
    if (has_user_input(problem))
        return own_product_verify(problem, buffers, reference);
    const BeMatmulShape *shape = problem->shape;
    const ExpectedRow *rows = reference;
    const double *r = (const double *)(rows + problem->items);
    double root_k = sqrt((double)shape->k), worst = 0;
    const Dtype *type = dtype_of(dtype_of_sums(problem->dtype));
    double truncations = dtype_is_narrow(problem->dtype) ? (double)shape->k / 16 : 0;
    double noise = type->roundoff * (root_k + truncations) + type->factor_roundoff +
                   0x1p-53 * (root_k + 2 * sqrt((double)shape->n));
#pragma omp parallel for reduction(max : worst) if (problem->items * shape->n >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        ExpectedRow found = project(buffers[MATMUL_C], type->dtype, i, shape->n, r);
        double allowed = 8 * noise * sqrt(rows[i].variance + found.variance);
        worst = fmax(worst,
                     isfinite(allowed) ? excess(found.value - rows[i].value, allowed) : INFINITY);
    }
    return worst;
}

/* A product such as 2x1000000x2 grows along its long edge. */
static const char *natural_axis(const BeProblem *problem) {
    const BeMatmulShape *shape = problem->shape;
    double m = (double)problem->items, n = (double)shape->n, k = (double)shape->k;
    if (has_user_input(problem))
        return "size";
    return n >= 100 * fmax(m, k) ? "n" : k >= 100 * fmax(m, n) ? "k" : "size";
}

static const Option options[] = {
    {"shape", "MxNxK", .help = "C[M x N] = A[M x K] B[K x N]", .reshaping = OPTION_SETS_SIZE},
    {"n", "N", .help = "the columns of B and C", .reshaping = OPTION_RESHAPES},
    {"k", "N", .help = "the columns of A, and rows of B", .reshaping = OPTION_RESHAPES},
    {.name = NULL},
};

static const Option batch_options[] = {
    {"batch", "N",
     .help = "square products in a call, each of its own matrices; matmul takes it too",
     .reshaping = OPTION_RESHAPES},
    {.name = NULL},
};

/* B may be a vector. But two rows of two are a small example of a matrix. */
static bool needs_columns(const BeTable *tables, size_t input, size_t inputs,
                          const Settings *settings) {
    (void)inputs, (void)settings;
    return input == 0 || tables[0].columns == 2;
}

const Workload matmul_workloads[] = {
    {.base = {.name = "matmul",
              .summary = "the product of two matrices",
              .size_unit = "matrix edge",
              .traits = BE_SLICEABLE | BE_TAKES_INPUT,
              .dtypes = BE_F32 | BE_F64 | BE_TF32 | BE_BF16 | BE_F16 | BE_I8,
              .usual_size = 1024,
              .smallest = 16,
              .largest = 4096,
              .growth = 2,
              .series = (const char *const[]){"dtype=f32", "dtype=f64", NULL},
              .awkward_sizes =
                  (const size_t[]){1, 5, 7, 15, 17, 31, 33, 63, 64, 65, 127, 129, 257, 0},
              .awkward_options =
                  (const char *const[]){
                      "", "shape=1x30x100", "shape=2x4099x2", "shape=1031x1x131", "shape=67x3x4201",
                      "shape=13x1100x521", "shape=97x601x1031", "shape=1283x1284x24",
                      "shape=1409x1279x11", "shape=140x144x2128", "shape=7x611x1030",
                      "shape=8x659x70", "shape=6x7x17001", "shape=520x530x576", NULL},
              .describe = describe,
              .generate = generate,
              .expect = expect,
              .verify = verify},
     .suite = SUITE_CLASSIC,
     .needs_columns = needs_columns,
     .traits = TRAIT_REACHES_PEAK | TRAIT_SIZE_IS_EDGE,
     .options = options,
     .precisions = (const char *const[]){"dtype=f64", "dtype=f32", "dtype=tf32", "dtype=bf16",
                                         "dtype=f16", "dtype=i8", NULL},
     .operation = OPERATION_PRODUCT,
     .size_alias = "m",
     .natural_axis = natural_axis,
     .model_noun = "B",
     .synonyms = "gemm sgemm dgemm mm product"},
    {.base = {.name = "matmul-batch",
              .summary = "many small products, which is matmul --batch",
              .size_unit = "matrix edge",
              .traits = BE_TAKES_INPUT,
              .dtypes = BE_F32 | BE_F64,
              .usual_size = 8,
              .smallest = 2,
              .largest = 64,
              .growth = 2,
              .series = (const char *const[]){"dtype=f32 batch=4096", "dtype=f64 batch=4096", NULL},
              .awkward_sizes = (const size_t[]){1, 2, 3, 4, 5, 7, 8, 9, 17, 32, 33, 0},
              .awkward_options =
                  (const char *const[]){"batch=1", "batch=67", "size=101 batch=5", NULL},
              .describe = batch_describe,
              .generate = batch_generate,
              .expect = batch_expect,
              .verify = batch_verify},
     .suite = SUITE_PATTERNS,
     .needs_columns = needs_columns,
     .traits = TRAIT_SIZE_IS_EDGE,
     .options = batch_options,
     .stands_for = {"matmul", "batch"},
     .notable_variant = {"launches", "With a launch for each product"},
     .synonyms = "bmm batched"},
    {.base.name = NULL},
};
