/* The examples of `try`, as someone would write them in OpenMP and in CUDA. They are variants of
 * the examples' own workloads, with the default scalars, and so share their data and their checks.
 */
#ifndef PEERS_BY_HAND_H
#define PEERS_BY_HAND_H

#include "breakeven.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HEAT_STEPS = 100 };

/* Where the check looks for the function's result. */
float *result_of(const BeCall *call);

const char *saxpy_on_gpu(const BeCall *call);
const char *heat_on_gpu(const BeCall *call);
const char *nbody_on_gpu(const BeCall *call);
const char *sparse_on_gpu(const BeCall *call);
const char *monte_carlo_on_gpu(const BeCall *call);

#ifdef __cplusplus
}
#endif
#endif
