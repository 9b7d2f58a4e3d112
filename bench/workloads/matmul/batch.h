/* matmul --batch: many square products, each with its own A and B. The size is their edge. */
#ifndef WORKLOADS_MATMUL_BATCH_H
#define WORKLOADS_MATMUL_BATCH_H

#include "breakeven.h"
#include "matmul.h"

typedef struct {
    size_t batch;
    int edge;
} BatchShape;

const char *batch_describe(const BeRequest *request, BeProblem *problem);
void batch_generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed);
const char *batch_expect(const BeProblem *problem, void *const *buffers, void *reference);
double batch_verify(const BeProblem *problem, void *const *buffers, const void *reference);

#endif
