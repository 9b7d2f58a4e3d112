/* The plain rung of a batch of products, for both sides: an iteration for each number of the
 * output. */
#include "batch.h"

static const char *batch_plain(const BeCall *call) {
    const BatchShape *shape = call->problem->shape;
    const real *a = call->buffers[MATMUL_A], *b = call->buffers[MATMUL_B];
    real *c = call->buffers[MATMUL_C];
    size_t batch = shape->batch, n = (size_t)shape->edge;
#pragma omp parallel for collapse(3)
    for (size_t m = 0; m < batch; m++) {
        for (size_t i = 0; i < n; i++) {
            for (size_t j = 0; j < n; j++) {
                real sum = 0;
                for (size_t p = 0; p < n; p++)
                    sum += a[(m * n + i) * n + p] * b[(m * n + p) * n + j];
                c[(m * n + i) * n + j] = sum;
            }
        }
    }
    return NULL;
}
