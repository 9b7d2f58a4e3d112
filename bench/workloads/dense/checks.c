#include "checks.h"

#include "dense.h"
#include "workloads/patterns.h"

typedef struct {
    const void *values;
    BeDtype dtype;
    size_t rows, columns;
} Matrix;

/* Four vectors, each as long as any side. The first is random, with no entry near zero. */
typedef struct {
    Matrix a;
    double roundoff, *r, *u, *v, *w;
} Check;

static Check check_start(const BeProblem *problem, void *const *buffers) {
    const DenseShape *shape = problem->shape;
    size_t length = (size_t)shape->length;
    double *room = malloc(4 * length * sizeof *room);
    for (size_t i = 0; room && i < length; i++)
        room[i] = random_weight(i);
    if (!room)
        return (Check){0};
    return (Check){{buffers[DENSE_A], problem->dtype, (size_t)shape->n, length},
                   dtype_of(problem->dtype)->roundoff,
                   room,
                   room + length,
                   room + 2 * length,
                   room + 3 * length};
}

static double check_end(const Check *check, double worst) {
    free(check->r);
    return worst;
}

static Matrix like(Matrix matrix, const void *values) {
    matrix.values = values;
    return matrix;
}

/* y = M x. Returns the greatest sum of a row's sizes. */
static double multiply(Matrix m, const double *x, double *y) {
    double norm = 0;
#pragma omp parallel for reduction(max : norm) if (m.rows * m.columns >= PARALLEL_ITEMS)
    for (size_t i = 0; i < m.rows; i++) {
        double sum = 0, sizes = 0;
#pragma omp simd reduction(+ : sum, sizes)
        for (size_t j = 0; j < m.columns; j++) {
            sum += number_at(m.values, m.dtype, i * m.columns + j) * x[j];
            sizes += fabs(number_at(m.values, m.dtype, i * m.columns + j));
        }
        y[i] = sum;
        norm = sizes > norm ? sizes : norm;
    }
    return norm;
}

static void multiply_transposed(Matrix m, const double *x, double *y) {
    enum { STRIP = 256 };
#pragma omp parallel for if (m.rows * m.columns >= PARALLEL_ITEMS)
    for (size_t first = 0; first < m.columns; first += STRIP) {
        size_t end = first + STRIP < m.columns ? first + STRIP : m.columns;
        memset(y + first, 0, (end - first) * sizeof *y);
        for (size_t i = 0; i < m.rows; i++)
            for (size_t j = first; j < end; j++)
                y[j] += number_at(m.values, m.dtype, i * m.columns + j) * x[i];
    }
}

/* Linpack's test, 64 times tighter for large matrices. */
double dense_verify_solve(const BeProblem *problem, void *const *buffers, const void *reference) {
    Check check = check_start(problem, buffers);
    size_t n = check.a.rows;
    (void)reference;
    if (!check.r)
        return INFINITY;
    for (size_t i = 0; i < n; i++) {
        check.u[i] = number_at(buffers[DENSE_RESULT], problem->dtype, i);
        check.w[i] = number_at(buffers[SOLVE_B], problem->dtype, i);
    }
    double scale = multiply(check.a, check.u, check.v) * max_abs(check.u, BE_F64, n) +
                   max_abs(check.w, BE_F64, n);
    double allowed = (16 + (double)n / 4) * check.roundoff * scale;
    return check_end(&check, isfinite(allowed)
                                 ? excess(max_abs_difference(check.v, check.w, BE_F64, n), allowed)
                                 : INFINITY);
}

static bool is_upper_triangle(Matrix u) {
    size_t faults = 0;
#pragma omp parallel for reduction(+ : faults) if (u.rows * u.rows >= PARALLEL_ITEMS)
    for (size_t i = 0; i < u.rows; i++) {
        faults += !(number_at(u.values, u.dtype, i * u.rows + i) > 0);
        for (size_t j = 0; j < i; j++)
            faults += number_at(u.values, u.dtype, i * u.rows + j) != 0;
    }
    return faults == 0;
}

/* An entry's error goes with the roots of its two diagonal entries, whatever their scales. */
double dense_verify_cholesky(const BeProblem *problem, void *const *buffers,
                             const void *reference) {
    Check check = check_start(problem, buffers);
    Matrix u = like(check.a, buffers[DENSE_RESULT]);
    size_t n = u.rows;
    (void)reference;
    if (!check.r || !is_upper_triangle(u))
        return check_end(&check, INFINITY);
    for (size_t i = 0; i < n; i++)
        check.r[i] /= sqrt(number_at(check.a.values, u.dtype, i * n + i));
    multiply(u, check.r, check.u);
    multiply_transposed(u, check.u, check.v);
    multiply(check.a, check.r, check.w);
    double worst = 0, share = 16 * check.roundoff * sqrt((double)n) * (1 + log2((double)n));
    for (size_t i = 0; i < n; i++)
        worst = fmax(worst, excess(check.v[i] - check.w[i],
                                   share * sqrt(number_at(check.a.values, u.dtype, i * n + i))));
    return check_end(&check, worst);
}

/* LAPACK's own tests allow 30 n roundings or more of the whole vector's size; this is of one
 * entry's. Along the long side of an oblong matrix, roundings add up only as a random walk does. */
static double allowed_share(const Check *check) {
    double rows = (double)check->a.rows, columns = (double)check->a.columns;
    return fmin(4 * (fmin(columns, rows + 16 * sqrt(columns)) + 16) * check->roundoff, 1.0 / 16);
}

/* M M^T r must be r. */
static double check_orthogonal(const Check *check, Matrix m) {
    multiply_transposed(m, check->r, check->u);
    multiply(m, check->u, check->v);
    return excess(max_abs_difference(check->v, check->r, BE_F64, m.rows), allowed_share(check));
}

/* `direction` is 1 if they must rise, and -1 if they must fall and stay positive. */
static bool are_in_order(const void *values, BeDtype dtype, size_t count, int direction) {
    bool ordered = direction > 0 || number_at(values, dtype, count - 1) >= 0;
    for (size_t i = 1; i < count; i++)
        ordered &= direction * (number_at(values, dtype, i) - number_at(values, dtype, i - 1)) >= 0;
    return ordered;
}

/* Leaves diag(values) M r in u, and A r in w. Returns the allowed error of A's factors times r. */
static double scale_by_values(const Check *check, Matrix m, const void *values) {
    double norm = multiply(check->a, check->r, check->w) * sqrt((double)m.rows);
    multiply(m, check->r, check->u);
    for (size_t i = 0; i < m.rows; i++)
        check->u[i] *= number_at(values, m.dtype, i);
    return allowed_share(check) * fmin(norm, max_abs(values, m.dtype, m.rows));
}

double dense_verify_eigh(const BeProblem *problem, void *const *buffers, const void *reference) {
    Check check = check_start(problem, buffers);
    Matrix vectors = like(check.a, buffers[EIGH_VECTORS]);
    (void)reference;
    if (!check.r || !are_in_order(buffers[DENSE_RESULT], problem->dtype, vectors.rows, 1))
        return check_end(&check, INFINITY);
    double worst = check_orthogonal(&check, vectors),
           allowed = scale_by_values(&check, vectors, buffers[DENSE_RESULT]);
    multiply_transposed(vectors, check.u, check.v);
    return check_end(
        &check,
        fmax(worst, excess(max_abs_difference(check.v, check.w, BE_F64, vectors.rows), allowed)));
}

double dense_verify_svd(const BeProblem *problem, void *const *buffers, const void *reference) {
    Check check = check_start(problem, buffers);
    Matrix right = like(check.a, buffers[SVD_RIGHT]),
           left = {buffers[SVD_LEFT], right.dtype, right.rows, right.rows};
    (void)reference;
    if (!check.r || !are_in_order(buffers[DENSE_RESULT], problem->dtype, left.rows, -1))
        return check_end(&check, INFINITY);
    double worst = fmax(check_orthogonal(&check, left), check_orthogonal(&check, right));
    double allowed = scale_by_values(&check, right, buffers[DENSE_RESULT]);
    multiply(left, check.u, check.v);
    return check_end(
        &check,
        fmax(worst, excess(max_abs_difference(check.v, check.w, BE_F64, left.rows), allowed)));
}
