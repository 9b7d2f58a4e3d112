/* What the built-in workloads and variants declare beyond breakeven.h. The results store it, so
 * that no other code need know them by name. */
#ifndef BREAKEVEN_TRAITS_H
#define BREAKEVEN_TRAITS_H

#include "breakeven.h"

typedef enum { SUITE_UNKNOWN, SUITE_CLASSIC, SUITE_PLUG_IN, SUITE_PATTERNS } Suite;
/* --suite has a bit for each of those, and this one for a suite that owns no workload. */
enum { SUITE_OF_PRECISIONS = SUITE_PATTERNS + 1 };

/* Of a workload. */
enum {
    TRAIT_MICROBENCHMARK = 1 << 0,      /* from BE_PROBE */
    TRAIT_MEASURES_LINK = 1 << 1,       /* as many bytes come back as go up, with next to no work */
    TRAIT_MEASURES_LATENCY = 1 << 2,    /* at size 1, a single chain of dependent steps */
    TRAIT_MEASURES_DIVERGENCE = 1 << 3, /* along its paths, with the order shuffled or grouped */
    TRAIT_REACHES_PEAK = 1 << 4,        /* so energy is measured on it, and the BLAS rated */
    TRAIT_SIZE_IS_EDGE = 1 << 5,        /* so many small calls are not one large one */
    TRAIT_GATHERS = 1 << 6,             /* a unit of work may read as little as 8 bytes of it all */
    TRAIT_TAKES_MODEL = 1 << 7,
    TRAIT_OWN_SWEEP = 1 << 8, /* of a row: along the workload's own axis, and in its own shape */
    TRAIT_HOST_NEEDS_RESULT = 1 << 9, /* of a queued row: a program would wait for each call */
    TRAIT_LINPACK = 1 << 10,          /* its flops are those that Linpack counts */
    TRAIT_SERVES_MODEL = 1 << 11,     /* programs use one model for many calls */
    TRAIT_UNCOUNTED_FLOPS = 1 << 12, /* it is arithmetic, in an amount that depends on the method */
    TRAIT_GENERATED_PORT = 1 << 13,  /* from BE_GENERATED_PORT */
};

/* What a library routine computes, which a workload may compute too. */
typedef enum {
    OPERATION_NONE,
    OPERATION_PRODUCT,
    OPERATION_DOT,
    OPERATION_SORT,
    OPERATION_FFT,
    OPERATION_LU,
    OPERATION_CHOLESKY,
    OPERATION_EIGEN,
    OPERATION_SVD,
} Operation;

/* Libraries that take time to start, or that may be missing. */
typedef enum {
    LIBRARY_CBLAS,
    LIBRARY_CUBLAS,
    LIBRARY_MKL,
    LIBRARY_OPENBLAS,
    LIBRARY_LAPACK,
    LIBRARY_FFTW,
    LIBRARY_CUFFT,
    LIBRARY_CUSOLVER,
    LIBRARY_CUSPARSE,
    LIBRARY_CUDNN,
    LIBRARY_COUNT
} Library;

/* Of a variant, beside BE_PLAIN and the rest. It gets a library only if it says that it uses it. */
enum {
    VARIANT_MIDDLE = 1 << 8,   /* a step on the way from the plain code to the best */
    VARIANT_LIBRARY = 1 << 9,  /* little but a library's call */
    VARIANT_FOREIGN = 1 << 10, /* a plug-in's, which may ignore its thread count or its stream */
    LIBRARY_SHIFT = 16,
};
#define USES(library) (1U << (LIBRARY_SHIFT + (library)))

/* The note of a case whose plan could not be measured in time. */
#define NO_TIME_FOR_TRIALS "its trials need more time than the budget leaves"

#endif
