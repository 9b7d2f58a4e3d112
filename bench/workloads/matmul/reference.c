/* As in matmul.c, C r must equal A (B r). Two things differ. r is scaled to B's columns, so that a
 * large column cannot hide an error in a small one. And rounding errors need not cancel: a sum of
 * like terms loses a share of its running value at every step, even if that ends near zero. A few
 * more random vectors show how large the running values get. */
#include "reference.h"

#include "workloads/rounding.h"

#include <float.h>

enum { PROJECTIONS = 4, LANES = 16 };

typedef struct {
    long double sums[PROJECTIONS]; /* by r, and by r with other signs */
    long double squares;           /* of the terms in any one of them */
} Projection;

typedef struct {
    long double value, squares; /* of A (B r), and of all the terms in it */
    long double running;        /* the greatest size of the row's partial sums */
    long double underflow;
} ExpectedRow;

size_t own_product_reference_bytes(size_t m, size_t n) {
    return m * sizeof(ExpectedRow) + n * sizeof(long double);
}

/* Returns the sum of |r| over the columns that are not all zero. */
static long double choose_weights(const BeProblem *problem, const void *b, long double *r) {
    const BeMatmulShape *shape = problem->shape;
    long double least = sqrtl(dtype_of(dtype_of_sums(problem->dtype))->least_normal), total = 0;
    for (size_t j = 0; j < shape->n; j++)
        r[j] = 0;
    for (size_t p = 0; p < shape->k; p++) {
        for (size_t j = 0; j < shape->n; j++) {
            double size = fabs(number_at(b, problem->dtype, p * shape->n + j));
            if (size > r[j])
                r[j] = size;
        }
    }
    for (size_t j = 0; j < shape->n; j++) {
        bool zero = r[j] == 0;
        r[j] = random_weight(j) / fmaxl(r[j], least);
        total += zero ? 0 : fabsl(r[j]);
    }
    return total;
}

static Projection project(const BeProblem *problem, void *const *buffers, size_t buffer, size_t row,
                          const long double *r, size_t projections) {
    static const float signs[] = {1, -1};
    size_t n = ((const BeMatmulShape *)problem->shape)->n;
    Projection projection = {{0}, 0};
    for (size_t j = 0; j < n; j++) {
        long double term =
            number_at(buffers[buffer], problem->buffer_dtypes[buffer], row * n + j) * r[j];
        projection.sums[0] += term;
        projection.squares += term * term;
        for (size_t which = 1; which < projections; which++)
            projection.sums[which] += term * signs[random_bits(2, j) >> which & 1];
    }
    return projection;
}

/* Sums every `step`th term of a row, and returns the greatest size that the sums reach. */
static long double peak_partial_sum(const BeProblem *problem, const void *a,
                                    const Projection *b_times_r, size_t row, size_t first,
                                    size_t step) {
    size_t k = ((const BeMatmulShape *)problem->shape)->k;
    long double sums[PROJECTIONS] = {0}, peak = 0;
    for (size_t p = first; p < k; p += step) {
        long double factor = number_at(a, problem->dtype, row * k + p), squares = 0;
        for (size_t which = 0; which < PROJECTIONS; which++) {
            sums[which] += factor * b_times_r[p].sums[which];
            squares += sums[which] * sums[which];
        }
        peak = squares > peak ? squares : peak;
    }
    return sqrtl(peak / PROJECTIONS);
}

/* A variant may keep a sum for each vector lane. Each has only its share of the steps. */
static ExpectedRow expect_row(const BeProblem *problem, const void *a, const Projection *b_times_r,
                              size_t row) {
    size_t k = ((const BeMatmulShape *)problem->shape)->k;
    ExpectedRow expected = {0};
    for (size_t p = 0; p < k; p++) {
        long double factor = number_at(a, problem->dtype, row * k + p);
        expected.value += factor * b_times_r[p].sums[0];
        expected.squares += factor * factor * b_times_r[p].squares;
    }
    for (size_t lane = 0; lane < LANES && k > LANES; lane++)
        expected.running +=
            peak_partial_sum(problem, a, b_times_r, row, lane, LANES) / sqrtl(LANES);
    expected.running = fmaxl(expected.running, peak_partial_sum(problem, a, b_times_r, row, 0, 1));
    return expected;
}

/* The reference is an ExpectedRow for each row, and then r. */
const char *own_product_expect(const BeProblem *problem, void *const *buffers, void *reference) {
    const BeMatmulShape *shape = problem->shape;
    ExpectedRow *rows = reference;
    long double *r = (long double *)(rows + problem->items);
    Projection *b_times_r = calloc(shape->k, sizeof *b_times_r);
    if (!b_times_r)
        return "out of memory";
    long double weight = choose_weights(problem, buffers[MATMUL_B], r);
#pragma omp parallel for if (shape->k * shape->n >= PARALLEL_ITEMS)
    for (size_t p = 0; p < shape->k; p++)
        b_times_r[p] = project(problem, buffers, MATMUL_B, p, r, PROJECTIONS);
#pragma omp parallel for if (problem->items * shape->k >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        rows[i] = expect_row(problem, buffers[MATMUL_A], b_times_r, i);
        rows[i].underflow = weight * shape->k * underflow_of(problem->dtype);
    }
    free(b_times_r);
    return NULL;
}

double own_product_verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    const BeMatmulShape *shape = problem->shape;
    const ExpectedRow *rows = reference;
    const long double *r = (const long double *)(rows + problem->items);
    long double roundoff = (long double)dtype_of(dtype_of_sums(problem->dtype))->roundoff;
    long double noise = 8 * (roundoff * sqrtl(shape->k) + LDBL_EPSILON * sqrtl(shape->n) +
                             dtype_of(problem->dtype)->factor_roundoff);
    long double drift = fminl(noise + roundoff * shape->k, greatest_error);
    double worst = 0;
#pragma omp parallel for reduction(max : worst) if (problem->items * shape->n >= PARALLEL_ITEMS)
    for (size_t i = 0; i < problem->items; i++) {
        Projection found = project(problem, buffers, MATMUL_C, i, r, 1);
        long double error = found.sums[0] - rows[i].value;
        long double allowed = noise * sqrtl(rows[i].squares) + rows[i].underflow +
                              drift * fmaxl(rows[i].running, sqrtl(found.squares));
        worst = fmax(worst, error == 0 ? 0 : excess((double)(error / allowed), 1));
    }
    return worst;
}
