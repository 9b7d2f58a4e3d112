/* matmul in i8: its data, and a check that allows no error at all. */
#ifndef WORKLOADS_MATMUL_EXACT_H
#define WORKLOADS_MATMUL_EXACT_H

#include "breakeven.h"

/* No sum of this many products can overflow. */
enum { MAX_EXACT_DEPTH = INT32_MAX / (128 * 128) };

void exact_product_generate(int8_t *data, size_t count, uint64_t seed);
/* The reference is a uint64_t for each row. */
const char *exact_product_expect(const BeProblem *problem, void *const *buffers, void *reference);
double exact_product_verify(const BeProblem *problem, void *const *buffers, const void *reference);

#endif
