/* matmul: C[m x n] = A[m x k] B[k x n], row-major. An item is a row of A and of C. */
#ifndef WORKLOADS_MATMUL_MATMUL_H
#define WORKLOADS_MATMUL_MATMUL_H

enum { MATMUL_A, MATMUL_B, MATMUL_C };

#endif
