/* A sparse matrix in compressed rows, as the first three buffers of a problem. Row r has the
 * entries from starts[r] up to starts[r + 1], by rising column. Starts and columns are i32. */
#ifndef WORKLOADS_CSR_H
#define WORKLOADS_CSR_H

#include <stddef.h>

/* The matrix is followed by the vector that goes in, and the one that comes out. */
enum { CSR_STARTS, CSR_COLUMNS, CSR_VALUES, CSR_IN, CSR_OUT };

typedef struct {
    int rows, columns, entries;
    size_t steps; /* of a solver */
} CsrShape;

#endif
