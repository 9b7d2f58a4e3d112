/* cg: a fixed number of conjugate-gradient iterations for A out = in, from out = 0. The host reads
 * the residual's square in each, as a test for convergence must. Once that is negligible, the
 * iterations go on but change nothing. */
#ifndef WORKLOADS_CG_CG_H
#define WORKLOADS_CG_CG_H

#include "breakeven.h"
#include "workloads/csr.h"

/* `first` is the square of the first residual. */
static inline double cg_negligible(BeDtype dtype, double first) {
    return first * (dtype == BE_F64 ? 1e-36 : 1e-18);
}

/* Scratch starts with three vectors, this far apart: the residual r, the direction p, and A p. */
static inline size_t cg_stride(const BeCall *call) {
    return (call->problem->items + 63) / 64 * 64;
}

static inline const char *cg_open(BeCall *call) {
    call->scratch_bytes = 3 * cg_stride(call) * be_dtype_bytes(call->problem->dtype);
    return NULL;
}

#endif
