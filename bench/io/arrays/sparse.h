/* A sparse matrix in compressed rows (CSR). */
#ifndef ARRAYS_SPARSE_H
#define ARRAYS_SPARSE_H

#include "breakeven.h"
#include "support/error.h"

enum { SPARSE_MAX_EDGE = INT32_MAX };

/* Row r has the entries from row_starts[r] up to row_starts[r + 1], by rising column, and no column
 * twice. A symmetric matrix has both its triangles. */
typedef struct BeSparse {
    size_t rows, columns;
    size_t *row_starts; /* [rows + 1] */
    uint32_t *entry_columns;
    double *entry_values;
} Sparse;

static inline size_t sparse_entries(const Sparse *sparse) {
    return sparse->row_starts[sparse->rows];
}

/* Counted from 0. */
typedef struct {
    uint32_t row, column;
    double value;
} SparseEntry;

/* Fills a matrix that has only its rows and columns set, from entries in any order. Those at one
 * place are added up, and the list is overwritten. Free the matrix even on failure. */
bool sparse_gather(Sparse *sparse, SparseEntry *entries, size_t count, Error *error);
/* Writes the entries into [rows x columns] values that are all zero. */
void sparse_scatter(const Sparse *sparse, BeDtype dtype, void *values);
void sparse_free(Sparse *sparse);

#endif
