/* The network in f64, and the checks of an f32 result against it. */
#ifndef WORKLOADS_MLP_REFERENCE_H
#define WORKLOADS_MLP_REFERENCE_H

#include "shapes.h"

size_t mlp_reference_bytes(const MlpShape *shape, size_t rows);
const char *mlp_expect(const BeProblem *problem, void *const *buffers, void *reference);
double mlp_verify(const BeProblem *problem, void *const *buffers, const void *reference);

#endif
