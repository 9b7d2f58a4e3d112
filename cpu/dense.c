/* The dense solvers on the CPU, by each LAPACK there is. Their GPU twin is kernels/dense.cu. */
#include "workloads/dense/dense.h"
#include "libraries.h"
#include "loops.h"
#include "support/error.h"

#include <float.h>
#include <math.h>

#if ELEMENT_BITS == 32
#define LAPACK(name) ((name##_ *)library_routine(library, "s" #name "_"))
#define EPSILON FLT_EPSILON
#else
#define LAPACK(name) ((name##_ *)library_routine(library, "d" #name "_"))
#define EPSILON DBL_EPSILON
#endif

/* Fortran takes every argument by address, and the length of each string at the end. */
typedef void getrf_(const int *m, const int *n, real *a, const int *lda, int *pivots, int *info);
typedef void getrs_(const char *trans, const int *n, const int *sides, const real *a,
                    const int *lda, const int *pivots, real *b, const int *ldb, int *info, size_t);
typedef void potrf_(const char *triangle, const int *n, real *a, const int *lda, int *info, size_t);
typedef void syevd_(const char *job, const char *triangle, const int *n, real *a, const int *lda,
                    real *values, real *work, const int *work_count, int *ints,
                    const int *int_count, int *info, size_t, size_t);
typedef void gesdd_(const char *job, const int *m, const int *n, real *a, const int *lda,
                    real *values, real *u, const int *ldu, real *vt, const int *ldvt, real *work,
                    const int *work_count, int *ints, int *info, size_t);

/* Of the variant that is open. */
static struct {
    getrf_ *getrf;
    getrs_ *getrs;
    potrf_ *potrf;
    syevd_ *syevd;
    gesdd_ *gesdd;
    int work_count, int_count;
    bool shares_threads; /* it uses our OpenMP threads, so a copy may too */
} lapack;

static DenseShape *shape_of(const BeCall *call) {
    return call->problem->shape;
}

static size_t matrix_reals(const BeCall *call) {
    return round_up((size_t)shape_of(call)->n * (size_t)shape_of(call)->length, LINE_REALS);
}

static void find_routines(Library library) {
    lapack.getrf = LAPACK(getrf);
    lapack.getrs = LAPACK(getrs);
    lapack.potrf = LAPACK(potrf);
    lapack.syevd = LAPACK(syevd);
    lapack.gesdd = LAPACK(gesdd);
    lapack.shares_threads = library == LIBRARY_MKL;
}

/* With `upper`, the rest becomes zeros. */
static real *copy_matrix(const BeCall *call, real *to, bool upper) {
    size_t rows = (size_t)shape_of(call)->n, length = (size_t)shape_of(call)->length;
    const real *from = call->buffers[DENSE_A];
#pragma omp parallel for schedule(static, 8) if (lapack.shares_threads && rows * length > 1 << 16)
    for (size_t i = 0; i < rows; i++) {
        size_t zeros = upper ? i : 0;
        memset(to + i * length, 0, zeros * sizeof(real));
        memcpy(to + i * length + zeros, from + i * length + zeros, (length - zeros) * sizeof(real));
    }
    return to;
}

static const char *size_solve(BeCall *call) {
    call->scratch_bytes =
        matrix_reals(call) * sizeof(real) + (size_t)shape_of(call)->n * sizeof(int);
    return lapack.getrf && lapack.getrs ? NULL : "this LAPACK lacks the routine";
}

/* Rounding seldom leaves a pivot at exactly zero, so one that is this small relative to its row of
 * A counts as zero. */
static bool has_lost_pivot(const BeCall *call, const real *factors) {
    size_t n = (size_t)shape_of(call)->n;
    for (size_t j = 0; j < n; j++) {
        const real *row = (const real *)call->buffers[DENSE_A] + j * n;
        double largest = 0;
        for (size_t i = 0; i < n; i++) /* with fmax, gcc 12 crashes for AArch64 */
            largest = fabs((double)row[i]) > largest ? fabs((double)row[i]) : largest;
        if (fabs((double)factors[j * n + j]) <= 2 * sqrt((double)n) * EPSILON * largest)
            return true;
    }
    return false;
}

static const char *run_solve(const BeCall *call) {
    DenseShape *shape = shape_of(call);
    real *factors = copy_matrix(call, call->scratch, false), *x = call->buffers[DENSE_RESULT];
    int *pivots = (int *)(factors + matrix_reals(call)), info = 0;
    lapack.getrf(&shape->n, &shape->n, factors, &shape->n, pivots, &info);
    if (info != 0 || (shape->may_be_singular && has_lost_pivot(call, factors)))
        return shape->fault = "is singular, or too nearly so for this precision";
    memcpy(x, call->buffers[SOLVE_B], (size_t)shape->n * sizeof *x);
    lapack.getrs("T", &shape->n, &(int){1}, factors, &shape->n, pivots, x, &shape->n, &info, 1);
    for (int i = 0; i < shape->n && shape->may_be_singular; i++)
        if (!isfinite(x[i]))
            return shape->fault = "gives a solution that is too large for this precision";
    shape->may_be_singular = false; /* so only the first call pays for these checks */
    return NULL;
}

static const char *size_cholesky(BeCall *call) {
    (void)call;
    return lapack.potrf ? NULL : "this LAPACK lacks the routine";
}

static const char *run_cholesky(const BeCall *call) {
    DenseShape *shape = shape_of(call);
    int info = 0;
    lapack.potrf("L", &shape->n, copy_matrix(call, call->buffers[DENSE_RESULT], true), &shape->n,
                 &info, 1);
    return info == 0
               ? NULL
               : (shape->fault = "is not positive definite, or not clearly so in this precision");
}

/* The size comes back as a real, which may have been rounded down. */
static const char *keep_workspace(BeCall *call, real wanted, size_t more_reals) {
    double count = ceil((double)wanted * (1 + EPSILON));
    lapack.work_count = (int)fmin(count, INT32_MAX);
    call->scratch_bytes = (round_up((size_t)count, LINE_REALS) + more_reals) * sizeof(real) +
                          (size_t)lapack.int_count * sizeof(int);
    return count <= INT32_MAX ? NULL : "its workspace is more than LAPACK counts";
}

static real *after_workspace(const BeCall *call) {
    return (real *)call->scratch + round_up((size_t)lapack.work_count, LINE_REALS);
}

static const char *size_eigh(BeCall *call) {
    const int *n = &shape_of(call)->n, ask = -1;
    real wanted = 0, unused = 0;
    if (!lapack.syevd)
        return "this LAPACK lacks the routine";
    lapack.syevd("V", "L", n, &unused, n, &unused, &wanted, &ask, &lapack.int_count, &ask,
                 &(int){0}, 1, 1);
    return keep_workspace(call, wanted, 0);
}

static const char *run_eigh(const BeCall *call) {
    const int *n = &shape_of(call)->n;
    int info = 0;
    lapack.syevd("V", "L", n, copy_matrix(call, call->buffers[EIGH_VECTORS], false), n,
                 call->buffers[DENSE_RESULT], call->scratch, &lapack.work_count,
                 (int *)after_workspace(call), &lapack.int_count, &info, 1, 1);
    return info == 0 ? NULL : "LAPACK did not converge";
}

static const char *size_svd(BeCall *call) {
    const int *n = &shape_of(call)->n, *length = &shape_of(call)->length;
    real wanted = 0, unused = 0;
    if (!lapack.gesdd)
        return "this LAPACK lacks the routine";
    lapack.int_count = 8 * *n;
    lapack.gesdd("S", length, n, &unused, length, &unused, &unused, length, &unused, n, &wanted,
                 &(int){-1}, &(int){0}, &(int){0}, 1);
    return keep_workspace(call, wanted, matrix_reals(call));
}

/* The transpose's U, by columns, is our R by rows; and its V^T our L. */
static const char *run_svd(const BeCall *call) {
    const int *n = &shape_of(call)->n, *length = &shape_of(call)->length;
    real *copy = copy_matrix(call, after_workspace(call), false);
    int info = 0;
    lapack.gesdd("S", length, n, copy, length, call->buffers[DENSE_RESULT],
                 call->buffers[SVD_RIGHT], length, call->buffers[SVD_LEFT], n, call->scratch,
                 &lapack.work_count, (int *)(copy + matrix_reals(call)), &info, 1);
    return info == 0 ? NULL : "LAPACK did not converge";
}

/* A variant's `open` is not told which variant it is. */
#define OPENER(solver, library)                                                                    \
    static const char *open_##solver##_##library(BeCall *call) {                                   \
        RETURN_IF_FAILED(library_use_threads(LIBRARY_##library, call->threads));                   \
        find_routines(LIBRARY_##library);                                                          \
        return size_##solver(call);                                                                \
    }
#define OPENERS(solver) OPENER(solver, MKL) OPENER(solver, OPENBLAS) OPENER(solver, LAPACK)
OPENERS(solve)
OPENERS(cholesky)
OPENERS(eigh)
OPENERS(svd)

static void add_solver(BeRegistrar *registrar, const char *workload,
                       const char *(*run)(const BeCall *),
                       const char *(*const openers[3])(BeCall *)) {
    const BeVariant variants[] = {
        {sizeof(BeVariant), workload, "mkl", BE_CPU, OWN_REAL, OPENMP_LIBRARY(LIBRARY_MKL),
         "MKL's LAPACK", openers[0], run, NULL},
        {sizeof(BeVariant), workload, "openblas", BE_CPU, OWN_REAL,
         THREADED_LIBRARY(LIBRARY_OPENBLAS), "OpenBLAS's LAPACK", openers[1], run, NULL},
        {sizeof(BeVariant), workload, "lapack", BE_CPU, OWN_REAL, THREADED_LIBRARY(LIBRARY_LAPACK),
         "any other LAPACK", openers[2], run, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}

#define OPENERS_OF(solver)                                                                         \
    (const char *(*const[])(BeCall *)) {                                                           \
        open_##solver##_MKL, open_##solver##_OPENBLAS, open_##solver##_LAPACK                      \
    }

void PER_BUILD(dense_register)(BeRegistrar *registrar) {
    add_solver(registrar, "solve", run_solve, OPENERS_OF(solve));
    add_solver(registrar, "cholesky", run_cholesky, OPENERS_OF(cholesky));
    add_solver(registrar, "eigh", run_eigh, OPENERS_OF(eigh));
    add_solver(registrar, "svd", run_svd, OPENERS_OF(svd));
}
