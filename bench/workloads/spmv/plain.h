/* The plain rung of spmv, for both sides: an iteration for each row. */
#ifndef WORKLOADS_SPMV_PLAIN_H
#define WORKLOADS_SPMV_PLAIN_H

#include "breakeven.h"
#include "workloads/csr.h"

static inline void spmv_plain_rows(const BeCall *call, const real *in, real *out) {
    const int *starts = call->buffers[CSR_STARTS], *columns = call->buffers[CSR_COLUMNS];
    const real *values = call->buffers[CSR_VALUES];
    int rows = ((const CsrShape *)call->problem->shape)->rows;
#pragma omp parallel for
    for (int row = 0; row < rows; row++) {
        real sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum += values[k] * in[columns[k]];
        out[row] = sum;
    }
}

static inline const char *spmv_plain(const BeCall *call) {
    spmv_plain_rows(call, call->buffers[CSR_IN], call->buffers[CSR_OUT]);
    return NULL;
}

#endif
