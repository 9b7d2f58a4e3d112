/* The dense solvers. The matrix is row-major and must stay as it is, so a variant first copies it,
 * as NumPy does. LAPACK and cuSOLVER read it by columns, and so see its transpose.
 *
 *   solve     A[n x n], then x[n] and b[n]: A x = b
 *   cholesky  A[n x n], then U[n x n], upper triangular: A = U^T U
 *   eigh      A[n x n], then the eigenvalues, rising, and their vectors as rows
 *   svd       A[n x length], then the singular values, falling, L[n x n] and R[n x length]:
 *             A = L diag(values) R. A tall matrix is stored as its transpose. */
#ifndef WORKLOADS_DENSE_DENSE_H
#define WORKLOADS_DENSE_DENSE_H

#include <stdbool.h>

enum { DENSE_A, DENSE_RESULT };
enum { SOLVE_B = 2 };
enum { EIGH_VECTORS = 2 };
enum { SVD_LEFT = 2, SVD_RIGHT };

typedef struct {
    int n, length;
    bool may_be_singular; /* it is the user's, and no variant has looked yet */
    const char *fault;    /* of that one, set by the CPU variant that finds it */
} DenseShape;

#endif
