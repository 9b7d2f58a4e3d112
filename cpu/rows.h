/* A sparse matrix times a vector: the plain loop, and a thread's part of the tuned one. */
#ifndef CPU_ROWS_H
#define CPU_ROWS_H

#include "loops.h"
#include "workloads/csr.h"

/* The whole product, for the plain variants of spmv and cg. */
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

/* The first row of a part. Parts have equal work, in which a row counts as two more entries. */
static inline size_t first_row_of(const BeCall *call, size_t part, size_t parts) {
    const CsrShape *shape = call->problem->shape;
    const int *starts = call->buffers[CSR_STARTS];
    size_t low = 0, work = ((size_t)shape->entries + 2 * (size_t)shape->rows) * part / parts;
    for (size_t high = part > 0 ? (size_t)shape->rows : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if ((size_t)starts[middle] + 2 * middle < work)
            low = middle + 1;
        else
            high = middle;
    }
    return part == parts ? (size_t)shape->rows : low / LINE_REALS * LINE_REALS;
}

static inline Range rows_of(const BeCall *call, size_t part, size_t parts) {
    size_t first = first_row_of(call, part, parts);
    return (Range){first, first_row_of(call, part + 1, parts) - first};
}

/* Two running sums halve the wait in a long row. Most rows are too short for vectors to pay. */
static inline void multiply_rows(const BeCall *call, Range rows, const real *restrict in,
                                 real *restrict out) {
    const int *starts = call->buffers[CSR_STARTS], *columns = call->buffers[CSR_COLUMNS];
    const real *values = call->buffers[CSR_VALUES];
    size_t k = (size_t)starts[rows.first];
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        size_t end = (size_t)starts[row + 1];
        real even = 0, odd = 0;
        prefetch_to_l2(values, k + 512);
        for (; k + 1 < end; k += 2) {
            even += values[k] * in[columns[k]];
            odd += values[k + 1] * in[columns[k + 1]];
        }
        if (k < end) {
            even += values[k] * in[columns[k]];
            k++;
        }
        out[row] = even + odd;
    }
}

#endif
