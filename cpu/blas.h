/* A CBLAS, loaded at run time. Linking one would pick whichever the build machine had, perhaps the
 * reference BLAS, which is 30 times slower than a real one. */
#ifndef CPU_BLAS_H
#define CPU_BLAS_H

#include "traits.h"

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 };
#define BLAS_TRAITS (BE_OWN_THREADS | VARIANT_LIBRARY | USES(LIBRARY_CBLAS))

typedef void HalfGemm(int, int, int, int, int, int, float, const uint16_t *, int, const uint16_t *,
                      int, float, float *, int);

typedef struct {
    void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                  float, float *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                  double, double *, int);
    float (*sdot)(int, const float *, int, const float *, int);
    double (*ddot)(int, const double *, int, const double *, int);
    HalfGemm *bf16_gemm, *f16_gemm; /* NULL if it has none */
} Blas;
extern Blas blas;

/* The routine for this build's reals. */
#if defined(ELEMENT_BITS) && ELEMENT_BITS == 64
#define BLAS(routine) blas.d##routine
#else
#define BLAS(routine) blas.s##routine
#endif

/* For a variant's `open`: gives the library the call's threads. */
const char *blas_open(BeCall *call);
/* The same, for a problem whose shape is a BeMatmulShape. */
const char *blas_open_product(BeCall *call);

#endif
