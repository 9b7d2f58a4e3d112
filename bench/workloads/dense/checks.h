/* The checks of the dense solvers. Each multiplies a random vector by the factors, which takes a
 * few passes over them where the work takes hundreds. */
#ifndef WORKLOADS_DENSE_CHECKS_H
#define WORKLOADS_DENSE_CHECKS_H

#include "breakeven.h"

double dense_verify_solve(const BeProblem *problem, void *const *buffers, const void *reference);
double dense_verify_cholesky(const BeProblem *problem, void *const *buffers, const void *reference);
double dense_verify_eigh(const BeProblem *problem, void *const *buffers, const void *reference);
double dense_verify_svd(const BeProblem *problem, void *const *buffers, const void *reference);

#endif
