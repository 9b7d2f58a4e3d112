/* matmul and dot through a CBLAS, loaded at run time. Linking one would pick whichever the build
 * machine had, perhaps the reference BLAS, which is 30 times slower than a real one. */
#include "cpu.h"
#include "shapes.h"

#include <dlfcn.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 };

static struct {
    void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                  float, float *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                  double, double *, int);
    float (*sdot)(int, const float *, int, const float *, int);
    double (*ddot)(int, const double *, int, const double *, int);
    void (*set_threads)(int);
    void (*set_blis_threads)(int64_t);
} blas;

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool find(void *library, const char *name, void *function_pointer) {
    void *symbol = dlsym(library, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

static const char *open_blas(BeCall *call) {
    if (blas.set_threads)
        blas.set_threads(call->threads);
    if (blas.set_blis_threads)
        blas.set_blis_threads(call->threads);
    omp_set_num_threads(call->threads);
    return call->problem->items > INT_MAX ? "CBLAS counts in 32-bit integers" : NULL;
}

static const char *open_matmul(BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    return shape->n > INT_MAX || shape->k > INT_MAX ? "CBLAS counts in 32-bit integers"
                                                    : open_blas(call);
}

static const char *run_matmul(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    int m = (int)call->count, n = (int)shape->n, k = (int)shape->k;
    size_t a_first = call->first * shape->k, c_first = call->first * shape->n;
    void *a = call->buffers[MATMUL_A], *b = call->buffers[MATMUL_B], *c = call->buffers[MATMUL_C];
    if (call->problem->dtype == BE_F64)
        blas.dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, (double *)a + a_first, k, b,
                   n, 0, (double *)c + c_first, n);
    else
        blas.sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, (float *)a + a_first, k, b, n,
                   0, (float *)c + c_first, n);
    return NULL;
}

static const char *run_dot(const BeCall *call) {
    size_t first = call->first;
    if (call->problem->dtype == BE_F64) {
        double *x = call->buffers[DOT_X], *y = call->buffers[DOT_Y], *sum = call->buffers[DOT_SUM];
        *sum = blas.ddot((int)call->count, x + first, 1, y + first, 1) + (first ? *sum : 0);
    } else {
        float *x = call->buffers[DOT_X], *y = call->buffers[DOT_Y], *sum = call->buffers[DOT_SUM];
        *sum = blas.sdot((int)call->count, x + first, 1, y + first, 1) + (first ? *sum : 0);
    }
    return NULL;
}

static void describe(void *library, BlasInfo *info) {
    char *(*text)(void) = NULL;
    void (*mkl_version)(char *, int) = NULL;
    Dl_info place;
    char *path =
        dladdr(dlsym(library, "cblas_sgemm"), &place) ? realpath(place.dli_fname, NULL) : NULL;
    snprintf(info->file, sizeof info->file, "%s", path ? path : "unknown");
    free(path);
    if (find(library, "MKL_Get_Version_String", &mkl_version))
        mkl_version(info->description, sizeof info->description - 1);
    else if (find(library, "openblas_get_config", &text))
        snprintf(info->description, sizeof info->description, "%s", text());
    else if (find(library, "bli_info_get_version_str", &text))
        snprintf(info->description, sizeof info->description, "BLIS %s", text());
    else
        snprintf(info->description, sizeof info->description, "an unidentified CBLAS");
    snprintf(info->kernel, sizeof info->kernel, "%s",
             find(library, "openblas_get_corename", &text) ? text() : "unknown");
}

static const char *load(const char *file, BlasInfo *info) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    if (!find(library, "cblas_sgemm", &blas.sgemm) || !find(library, "cblas_dgemm", &blas.dgemm) ||
        !find(library, "cblas_sdot", &blas.sdot) || !find(library, "cblas_ddot", &blas.ddot)) {
        dlclose(library);
        return "it lacks cblas_sgemm, cblas_dgemm, cblas_sdot or cblas_ddot";
    }
    if (!find(library, "openblas_set_num_threads", &blas.set_threads))
        find(library, "MKL_Set_Num_Threads", &blas.set_threads);
    find(library, "bli_thread_set_num_threads", &blas.set_blis_threads);
    describe(library, info);
    return NULL;
}

const char *cpu_blas_load(const char *file, BeRegistrar *registrar, BlasInfo *info) {
    static const char *const usual[] = {"libmkl_rt.so.2", "libmkl_rt.so",  "libopenblas.so.0",
                                        "libblis.so.4",   "libcblas.so.3", "libblas.so.3"};
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul", "blas", BE_CPU, BE_F32 | BE_F64 | BE_TF32, BE_OWN_THREADS,
         "the installed CBLAS", open_matmul, run_matmul, NULL},
        {sizeof(BeVariant), "dot", "blas", BE_CPU, BE_F32 | BE_F64, BE_OWN_THREADS,
         "the installed CBLAS", open_blas, run_dot, NULL},
    };
    /* Idle library threads spin for 30 to 200 ms, and would slow whatever is measured next. About
     * a millisecond still bridges back-to-back calls. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "21", 0);
    setenv("KMP_BLOCKTIME", "1", 0);
    const char *failure = file ? load(file, info) : "none is installed";
    for (size_t i = 0; !file && failure && i < sizeof usual / sizeof *usual; i++)
        if (!load(usual[i], info))
            failure = NULL;
    if (!failure)
        registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
    return failure;
}
