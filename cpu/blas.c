#include "blas.h"

#include "blas_file.h"
#include "blas_kernel.h"
#include "cpu.h"
#include "routines.h"
#include "support/macros.h"

#include <limits.h>
#include <stdlib.h>

Blas blas;
static BlasFile loaded;

const char *blas_open(BeCall *call) {
    blas_file_use_threads(&loaded, call->threads);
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
    int (*flexiblas_backend)(char *, size_t) = NULL;
    ShortString backend = {""};
    Dl_info place;
    char *path =
        dladdr(dlsym(library, "cblas_sgemm"), &place) ? realpath(place.dli_fname, NULL) : NULL;
    SET_TEXT(info->file, "%s", path ? path : "unknown");
    free(path);
    if (find_routine(library, "flexiblas_current_backend", &flexiblas_backend)) {
        flexiblas_backend(backend.text, sizeof backend.text);
        SET_TEXT(info->description, "FlexiBLAS over %s", backend.text);
    } else if (find_routine(library, "MKL_Get_Version_String", &mkl_version)) {
        mkl_version(info->description, sizeof info->description - 1);
    } else if (find_routine(library, "openblas_get_config", &text)) {
        SET_TEXT(info->description, "%s", text());
    } else if (find_routine(library, "bli_info_get_version_str", &text)) {
        SET_TEXT(info->description, "BLIS %s", text());
    } else {
        SET_TEXT(info->description, "an unidentified CBLAS");
    }
    SET_TEXT(info->kernel, "%s", blas_kernel_of(library).text);
    SET_TEXT(info->replaced_kernel, "%s", blas_kernel_replaced().text);
}

static const char *load(const char *file, BlasInfo *info) {
    RETURN_IF_FAILED(blas_file_open(file, 0, &loaded));
    void *library = loaded.blas;
    if (!find_routine(library, "cblas_sgemm", &blas.sgemm) ||
        !find_routine(library, "cblas_dgemm", &blas.dgemm) ||
        !find_routine(library, "cblas_sdot", &blas.sdot) ||
        !find_routine(library, "cblas_ddot", &blas.ddot)) {
        dlclose(loaded.handle);
        return "it lacks cblas_sgemm, cblas_dgemm, cblas_sdot or cblas_ddot";
    }
    if (!find_routine(library, "cblas_gemm_bf16bf16f32", &blas.bf16_gemm))
        find_routine(library, "cblas_sbgemm", &blas.bf16_gemm);
    find_routine(library, "cblas_gemm_f16f16f32", &blas.f16_gemm);
    describe(library, info);
    return NULL;
}

const char *cpu_blas_load(const char *file, BlasInfo *info) {
    static const char *const usual[] = {MKL_FILES,       OPENBLAS_FILES,  BLIS_FILES,
                                        FLEXIBLAS_FILES, "libcblas.so.3", "libblas.so.3"};
    if (file)
        return load(file, info);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!load(usual[i], info))
            return NULL;
    return "none is installed";
}
