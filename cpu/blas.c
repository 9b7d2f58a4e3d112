#include "blas.h"

#include "cpu.h"

#include <dlfcn.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

Blas blas;

/* ISO C has no cast from dlsym's result to a function pointer. */
static bool find(void *library, const char *name, void *function_pointer) {
    void *symbol = dlsym(library, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

const char *blas_open(BeCall *call) {
    if (blas.set_threads)
        blas.set_threads(call->threads);
    if (blas.set_blis_threads)
        blas.set_blis_threads(call->threads);
    omp_set_num_threads(call->threads);
    return call->problem->items > INT_MAX ? "CBLAS counts in 32-bit integers" : NULL;
}

const char *blas_open_product(BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    bool fits = shape->n <= INT_MAX && shape->k <= INT_MAX;
    return fits ? blas_open(call) : "CBLAS counts in 32-bit integers";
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
        find(library, "MKL_Set_Num_Threads_Local", &blas.set_threads);
    find(library, "bli_thread_set_num_threads", &blas.set_blis_threads);
    if (!find(library, "cblas_gemm_bf16bf16f32", &blas.bf16_gemm))
        find(library, "cblas_sbgemm", &blas.bf16_gemm);
    find(library, "cblas_gemm_f16f16f32", &blas.f16_gemm);
    describe(library, info);
    return NULL;
}

/* By default MKL loads Intel's OpenMP beside ours. Its calls then reach parts of each, and its
 * threaded products are wrong. */
static void keep_mkl_to_our_openmp(void) {
    const char *layer = getenv("MKL_THREADING_LAYER");
    bool needs_no_openmp =
        layer && (strcasecmp(layer, "SEQUENTIAL") == 0 || strcasecmp(layer, "TBB") == 0);
    if (!needs_no_openmp)
        setenv("MKL_THREADING_LAYER", "GNU", 1);
}

const char *cpu_blas_load(const char *file, BlasInfo *info) {
    static const char *const usual[] = {"libmkl_rt.so.3",   "libmkl_rt.so.2", "libmkl_rt.so",
                                        "libopenblas.so.0", "libblis.so.4",   "libcblas.so.3",
                                        "libblas.so.3"};

    /* Idle library threads spin for 30 to 200 ms, and would slow whatever is measured next. About
     * a millisecond still bridges back-to-back calls. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "21", 0);
    setenv("KMP_BLOCKTIME", "1", 0);
    keep_mkl_to_our_openmp();
    const char *failure = file ? load(file, info) : "none is installed";
    for (size_t i = 0; !file && failure && i < sizeof usual / sizeof *usual; i++)
        if (!load(usual[i], info))
            failure = NULL;

    return failure;
}
