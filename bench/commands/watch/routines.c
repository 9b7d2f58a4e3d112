#include "routines.h"

/* The arguments by their names in the reference BLAS and LAPACK. A vector goes by the name of the
 * matrix whose role it has, and NFOUND is the eigensolvers' M. */
/* clang-format off */
enum {
    M = ARG_M, N = ARG_N, K = ARG_K, NRHS = ARG_K,
    A = ARG_A, B = ARG_B, C = ARG_C, U = ARG_C, Z = ARG_C,
    SIDE = ARG_SIDE, JOBZ = ARG_JOB, JOBU = ARG_JOB, LWORK = ARG_LWORK,
    JOBVT = ARG_SECOND_JOB, RANGE = ARG_SECOND_JOB,
    IL = ARG_FIRST_VALUE, IU = ARG_LAST_VALUE, NFOUND = ARG_VALUES_FOUND,
    ALPHA = ARG_ALPHA, BETA = ARG_BETA, VL = ARG_REAL, VU = ARG_REAL, ABSTOL = ARG_REAL,
    /* All from here on are skipped. */
    TRANS = ARG_OTHER, UPLO, DIAG, INC, LDA, LDB, LDU, LDVT, LDZ,
    IPIV, ISUPPZ, S, VT, W, WORK,
};

#define SYEV_ARGUMENTS {JOBZ, UPLO, N, A, LDA, W, WORK, LWORK}
#define SYEVR_ARGUMENTS \
    {JOBZ, RANGE, UPLO, N, A, LDA, VL, VU, IL, IU, ABSTOL, NFOUND, W, Z, LDZ, ISUPPZ, WORK, LWORK}
#define SYEVX_ARGUMENTS \
    {JOBZ, RANGE, UPLO, N, A, LDA, VL, VU, IL, IU, ABSTOL, NFOUND, W, Z, LDZ, WORK, LWORK}
#define EIGENPROBLEM \
    .shape = {DIM_N}, .arrays = {{DIM_N, DIM_N}, {DIM_END}, {DIM_N, DIM_N}}, \
    .operation = OPERATION_EIGEN, .problem = {DIM_N}

const Routine routines[] = {
    {.name = "none"},
    [ROUTINE_FFT] = {"transform", .shape = {DIM_M, DIM_N, DIM_K},
                     .operation = OPERATION_FFT, .problem = {DIM_M, DIM_N, DIM_K}},
    [ROUTINE_SORT] = {"qsort", .shape = {DIM_N}, .operation = OPERATION_SORT, .problem = {DIM_N}},
    {"gemm", {TRANS, TRANS, M, N, K, ALPHA, A, LDA, B, LDB, BETA, C},
     .shape = {DIM_M, DIM_N, DIM_K}, .arrays = {{DIM_M, DIM_K}, {DIM_K, DIM_N}, {DIM_M, DIM_N}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_M, DIM_N, DIM_K}},
    {"gemv", {ARG_TRANSPOSE, M, N, ALPHA, A, LDA, B, INC, BETA, C},
     .shape = {DIM_M, DIM_N}, .arrays = {{DIM_M, DIM_N}, {DIM_N}, {DIM_M}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_M, DIM_ONE, DIM_N}},
    {"syrk", {UPLO, TRANS, N, K, ALPHA, A, LDA, BETA, C},
     .shape = {DIM_N, DIM_K}, .arrays = {{DIM_N, DIM_K}, {DIM_END}, {DIM_N, DIM_N}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_N, DIM_N, DIM_K}},
    {"trsm", {SIDE, UPLO, TRANS, DIAG, M, N, ALPHA, A, LDA, B},
     .shape = {DIM_M, DIM_N}, .arrays = {{DIM_K, DIM_K}, {DIM_M, DIM_N}, {DIM_M, DIM_N}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_M, DIM_N, DIM_K}},
    {"dot", {N, A, INC, B},
     .shape = {DIM_N}, .arrays = {{DIM_N}, {DIM_N}, {DIM_ONE}},
     .operation = OPERATION_DOT, .problem = {DIM_N}},
    {"getrf", {M, N, A},
     .shape = {DIM_M, DIM_N}, .arrays = {{DIM_M, DIM_N}, {DIM_END}, {DIM_M, DIM_N}},
     .operation = OPERATION_LU, .problem = {DIM_MIN_M_N}},
    {"gesv", {N, NRHS, A, LDA, IPIV, B},
     .shape = {DIM_N, DIM_K}, .arrays = {{DIM_N, DIM_N}, {DIM_N, DIM_K}, {DIM_N, DIM_K}},
     .operation = OPERATION_LU, .problem = {DIM_N}},
    {"getrs", {TRANS, N, NRHS, A, LDA, IPIV, B},
     .shape = {DIM_N, DIM_K}, .arrays = {{DIM_N, DIM_N}, {DIM_N, DIM_K}, {DIM_N, DIM_K}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_N, DIM_K, DIM_N}},
    {"potrf", {UPLO, N, A},
     .shape = {DIM_N}, .arrays = {{DIM_N, DIM_N}, {DIM_END}, {DIM_N, DIM_N}},
     .operation = OPERATION_CHOLESKY, .problem = {DIM_N}},
    {"posv", {UPLO, N, NRHS, A, LDA, B},
     .shape = {DIM_N, DIM_K}, .arrays = {{DIM_N, DIM_N}, {DIM_N, DIM_K}, {DIM_N, DIM_K}},
     .operation = OPERATION_CHOLESKY, .problem = {DIM_N}},
    {"potrs", {UPLO, N, NRHS, A, LDA, B},
     .shape = {DIM_N, DIM_K}, .arrays = {{DIM_N, DIM_N}, {DIM_N, DIM_K}, {DIM_N, DIM_K}},
     .operation = OPERATION_PRODUCT, .problem = {DIM_N, DIM_K, DIM_N}},
    {"syev", SYEV_ARGUMENTS, EIGENPROBLEM},
    {"heev", SYEV_ARGUMENTS, EIGENPROBLEM},
    {"syevd", SYEV_ARGUMENTS, EIGENPROBLEM},
    {"heevd", SYEV_ARGUMENTS, EIGENPROBLEM},
    {"syevr", SYEVR_ARGUMENTS, EIGENPROBLEM},
    {"heevr", SYEVR_ARGUMENTS, EIGENPROBLEM},
    {"syevx", SYEVX_ARGUMENTS, EIGENPROBLEM},
    {"heevx", SYEVX_ARGUMENTS, EIGENPROBLEM},
    {"gesvd", {JOBU, JOBVT, M, N, A, LDA, S, U, LDU, VT, LDVT, WORK, LWORK},
     .shape = {DIM_M, DIM_N}, .arrays = {{DIM_M, DIM_N}, {DIM_END}, {DIM_MIN_M_N, DIM_M_PLUS_N}},
     .operation = OPERATION_SVD, .problem = {DIM_M, DIM_N}},
    {"gesdd", {JOBZ, M, N, A, LDA, S, U, LDU, VT, LDVT, WORK, LWORK},
     .shape = {DIM_M, DIM_N}, .arrays = {{DIM_M, DIM_N}, {DIM_END}, {DIM_MIN_M_N, DIM_M_PLUS_N}},
     .operation = OPERATION_SVD, .problem = {DIM_M, DIM_N}},
    {.name = NULL},
};
/* clang-format on */

_Static_assert(sizeof routines / sizeof *routines <= MAX_ROUTINES, "each has its count of shapes");
