/* matmul's check for the user's own matrices, whose signs and scales may be anything. */
#ifndef WORKLOADS_MATMUL_REFERENCE_H
#define WORKLOADS_MATMUL_REFERENCE_H

#include "breakeven.h"

#include "matmul.h"

size_t own_product_reference_bytes(size_t m, size_t n);
const char *own_product_expect(const BeProblem *problem, void *const *buffers, void *reference);
double own_product_verify(const BeProblem *problem, void *const *buffers, const void *reference);

#endif
