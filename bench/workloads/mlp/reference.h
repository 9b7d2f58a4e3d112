/* The network in f64, and the checks of a result against it. */
#ifndef WORKLOADS_MLP_REFERENCE_H
#define WORKLOADS_MLP_REFERENCE_H

#include "mlp.h"

size_t mlp_reference_bytes(const MlpShape *shape, size_t rows);
const char *mlp_expect(const BeProblem *problem, void *const *buffers, void *reference);
/* `own_rows` is how many rows the user's table has, or 0 if the rows are random. */
double mlp_verify(const BeProblem *problem, void *const *buffers, const void *reference,
                  size_t own_rows);

#endif
