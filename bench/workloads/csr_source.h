/* Where a sparse matrix comes from: a 3-D grid, a graph, or the user's file. */
#ifndef WORKLOADS_CSR_SOURCE_H
#define WORKLOADS_CSR_SOURCE_H

#include "csr.h"
#include "patterns.h"

typedef enum { MATRIX_GRID, MATRIX_GRAPH } MatrixKind;

/* A problem's shape. */
typedef struct {
    CsrShape shape;
    MatrixKind kind;
    const BeTable *table; /* NULL unless it is the user's */
    Columns vector;
    double largest_entry, largest_factor; /* of the user's matrix, and of the vector */
    const char *fault;                    /* of the user's matrix, once that has shown */
} CsrSource;

/* Adds all five buffers, and keeps the source as the problem's shape. */
const char *csr_describe(const BeRequest *request, MatrixKind kind, BeProblem *problem);
void csr_generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed);
/* Of the user's matrix, as its file has it. */
double csr_diagonal(const CsrSource *source, size_t row);
/* Of the matrix and both vectors. */
double csr_bytes(const BeProblem *problem);

#endif
