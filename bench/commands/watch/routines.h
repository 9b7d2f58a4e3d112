/* The library routines whose shapes `watch` reads. The interposer is built with this table too. */
#ifndef WATCH_ROUTINES_H
#define WATCH_ROUTINES_H

#include "counters.h"
#include "traits.h"

/* What an argument means to `watch`. The interposer reads those before ARG_ALPHA. */
typedef enum {
    ARG_END,
    ARG_M,
    ARG_N,
    ARG_K,
    ARG_A, /* the first array that is read */
    ARG_B, /* the second */
    ARG_C, /* the array that is written */
    ARG_SIDE,
    ARG_TRANSPOSE, /* where it swaps m and n */
    ARG_JOB,
    ARG_SECOND_JOB, /* an SVD's for its right vectors, or an eigensolver's range */
    ARG_FIRST_VALUE,
    ARG_LAST_VALUE,
    ARG_VALUES_FOUND,
    ARG_BETA,
    ARG_LWORK, /* -1 in a workspace query */
    ARG_ALPHA,
    ARG_REAL, /* a scalar that is real even in a complex routine */
    ARG_OTHER,
} Argument;

typedef enum { DIM_END, DIM_M, DIM_N, DIM_K, DIM_MIN_M_N, DIM_M_PLUS_N, DIM_ONE } Dimension;

/* Each list ends with a zero. With no m, m is n. With no c, the result overwrites b, or else a. */
typedef struct {
    const char *name;
    uint8_t arguments[20];  /* in Fortran's order, up to the last that matters */
    Dimension shape[4];     /* as it is shown */
    Dimension arrays[3][3]; /* the extents of a, b and c */
    Operation operation;
    Dimension problem[4]; /* the shape in which that operation does at least as much work */
} Routine;

/* Indices into `routines`, where 0 is an unknown routine. The last entry has no name. */
enum { ROUTINE_FFT = 1, ROUTINE_SORT, FIRST_BLAS_ROUTINE };
extern const Routine routines[];

/* `sizes` are m, n and k. */
static inline uint64_t dimension_size(Dimension dimension, const uint64_t sizes[3]) {
    uint64_t m = sizes[0], n = sizes[1];
    switch (dimension) {
    case DIM_M:
        return m;
    case DIM_N:
        return n;
    case DIM_K:
        return sizes[2];
    case DIM_MIN_M_N:
        return m < n ? m : n;
    case DIM_M_PLUS_N:
        return m + n;
    default:
        return 1;
    }
}

#endif
