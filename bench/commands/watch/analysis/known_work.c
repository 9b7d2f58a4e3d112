#include "known_work.h"

#include "support/macros.h"

/* clang-format off */
typedef enum {
    FFTS, SORTS, SUMS, ELEMENT_WISE, UNNAMED_ARRAYS, SPARSE, ITERATIVE, CONVOLUTIONS, PREDICTIONS,
    UNNAMED_TREES, LAYERS, TRAINING, RANDOM, PRODUCTS, DOTS, SYSTEMS, TRIANGULAR, CHOLESKY,
    SYMMETRIC, EIGENVALUES, SVDS, QRS, LEAST_SQUARES,
} Work;

static const KnownWork works[] = {
    [FFTS] = {"FFTs", "fft", BE_F64, .flags = "--size 1M --dtype f64"},
    [SORTS] = {"sorts", "sort", .flags = "--size 1M"},
    [SUMS] = {"sums", "reduce", BE_F64, .flags = "--size 1M --dtype f64"},
    [ELEMENT_WISE] = {"element-wise loops", "map", BE_F64, .flags = "--size 1M --dtype f64"},
    [UNNAMED_ARRAYS] = {"element-wise loops or sorts", "map", BE_F64,
                        .flags = "--size 1M --dtype f64"},
    [SPARSE] = {"sparse products", "spmv", BE_F64, .flags = "--size 1M --dtype f64 --keep model"},
    [ITERATIVE] = {"sparse products of an iterative solver", "cg", BE_F64, .flags = ""},
    [CONVOLUTIONS] = {"convolutions and similar layers", "conv", BE_F32, .flags = "--size 16"},
    [PREDICTIONS] = {"predictions by trees", "tree", .flags = "--size 100k"},
    [UNNAMED_TREES] = {"predictions or training", "tree", .flags = "--size 100k"},
    [LAYERS] = {"matrix products", "matmul", BE_F32, .flags = "--size 1024 --keep all"},
    [TRAINING] = {.label = "training"},
    [RANDOM] = {.label = "random numbers"},
    /* Library calls that the user makes have a forecast instead of a workload. */
    [PRODUCTS] = {"matrix products", .in_numpy = "@", .in_r = "%*%"},
    [DOTS] = {"dot products", .in_numpy = "@"},
    [SYSTEMS] = {"linear systems", .in_numpy = "solve or inv", .in_r = "solve"},
    [TRIANGULAR] = {"triangular systems", .in_numpy = "solve_triangular", .in_r = "backsolve"},
    [CHOLESKY] = {"Cholesky factors", .in_numpy = "cholesky", .in_r = "chol"},
    [SYMMETRIC] = {"eigenvalues", .in_numpy = "eigh", .in_r = "eigen"},
    [EIGENVALUES] = {"eigenvalues", .in_numpy = "eig", .in_r = "eigen"},
    [SVDS] = {"SVDs", .in_numpy = "svd", .in_r = "svd"},
    [QRS] = {"QR factors", .in_numpy = "qr", .in_r = "qr"},
    [LEAST_SQUARES] = {"least squares", .in_numpy = "lstsq"},
};

/* Both lists have commas between their entries. The first row that matches counts. */
typedef struct {
    const char *packages; /* NULL for any */
    const char *parts;    /* of the function's name or its file's */
    Work work;
    bool only_unnamed; /* for a stripped file, which has no names of functions */
} Match;

static const Match functions[] = {
    {"NumPy,SciPy,PyTorch,R,system", "pocketfft,duccfft,mkl_fft,mkl_dft,fft_work,fftmx", .work = FFTS},
    {"NumPy,pandas,R", "sort,partition", .work = SORTS},
    {"NumPy", "pairwise_sum", .work = SUMS},
    {"NumPy,R", "random_,_generator,mtrand,_pcg64,_mt19937,_rand,unif_index", .work = RANDOM},
    {"NumPy,R", "DOUBLE_,FLOAT_,LONG_,INT_,BYTE_,BOOL_,__svml,simd_,_cast_,real_binary",
     .work = ELEMENT_WISE},
    {"NumPy", "_multiarray_umath", UNNAMED_ARRAYS, true},
    {NULL, "csr_matvec,csc_matvec,bsr_matvec,coo_matvec,dia_matvec,cholmod_sdmult", .work = SPARSE},
    {"SciPy", "_sparsetools", SPARSE, true},
    {"PyTorch", "dnnl,conv,code in no file", .work = CONVOLUTIONS},
    {"PyTorch", "gemm", .work = LAYERS},
    {"PyTorch", "TensorIterator,vectorized_loop", .work = ELEMENT_WISE},
    {"XGBoost,LightGBM,scikit-learn", "Predict,predictor,_apply_dense", .work = PREDICTIONS},
    {"XGBoost,LightGBM", "", UNNAMED_TREES, true},
    {"XGBoost,LightGBM", "::tree::,TreeLearner,Histogram,Partition", .work = TRAINING},
};

static const Match routines[] = {
    {"PyTorch", "gemm", .work = LAYERS},
    {NULL, "gemm,gemv,syrk,herk", .work = PRODUCTS},
    {NULL, "dot", .work = DOTS},
    {NULL, "gesdd,gesvd", .work = SVDS},
    {NULL, "gesv,getr", .work = SYSTEMS},
    {NULL, "trsm,trtrs", .work = TRIANGULAR},
    {NULL, "potr,posv", .work = CHOLESKY},
    {NULL, "syev,heev", .work = SYMMETRIC},
    {NULL, "geev", .work = EIGENVALUES},
    {NULL, "geqr,geqp,gqr", .work = QRS},
    {NULL, "gels", .work = LEAST_SQUARES},
};
/* clang-format on */

const KnownWork *const sparse_products = &works[SPARSE], *const iterative_solver =
                                                             &works[ITERATIVE];

static bool matches(const Match *match, const Package *package, const Site *site) {
    const char *file = site->kind == SITE_LIBRARY ? "" : path_last_name(site->library);
    if (match->packages && !(package->name && has_any_part(package->name, match->packages)))
        return false;
    if (match->only_unnamed && !starts_with(site->name, file))
        return false;
    return !*match->parts || has_any_part(site->name, match->parts) ||
           has_any_part(file, match->parts);
}

const KnownWork *known_work_of(const Package *package, const Site *site) {
    const Match *table = site->kind == SITE_LIBRARY ? routines : functions;
    size_t count = site->kind == SITE_LIBRARY ? COUNT_OF(routines) : COUNT_OF(functions);
    for (size_t i = 0; i < count; i++)
        if (matches(&table[i], package, site))
            return &works[table[i].work];
    return NULL;
}

const char *known_work_spelling(const Site *site) {
    const Package *package = site_package(site);
    const KnownWork *work = site_is_users_call(site) ? known_work_of(package, site) : NULL;
    if (!work)
        return NULL;
    return package->route == ROUTE_CUPY ? work->in_numpy
           : same(package->name, "R")   ? work->in_r
                                        : NULL;
}
