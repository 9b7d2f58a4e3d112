#include "blas_file.h"

#include "blas_kernel.h"
#include "routines.h"
#include "support/files.h"
#include "support/macros.h"

#include <dlfcn.h>
#include <libgen.h>
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>

/* The libraries read these once, at their load or their first call. */
static void prepare_environment(void) {
    /* Idle library threads spin for 30 to 200 ms, and would slow whatever is measured next. About
     * a millisecond still bridges back-to-back calls. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "21", 0);
    setenv("KMP_BLOCKTIME", "1", 0);
    setenv("MKL_INTERFACE_LAYER", "LP64", 1);
    /* With Intel's OpenMP beside ours, MKL's calls reach parts of each, and its threaded products
     * are wrong. Its other layers ignore the number of threads. */
    setenv("MKL_THREADING_LAYER", "GNU", 1);
    /* Otherwise MKL cuts a team to the number of cores. The threads that are left are bound in
     * pairs to half of the cores. */
    setenv("MKL_DYNAMIC", "FALSE", 1);
    /* Each of these overrides the number of threads that BLIS is given. */
    static const char *const ways[] = {"BLIS_JC_NT", "BLIS_PC_NT", "BLIS_IC_NT", "BLIS_JR_NT",
                                       "BLIS_IR_NT"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        unsetenv(ways[i]);
}

/* Debian's BLIS has a libblas.so.3 that hides the routine for setting its threads. The full library
 * is in the same folder. Empty for any other BLAS. */
static Path full_blis_of(void *handle) {
    Dl_info place;
    Path path;
    if (dlsym(handle, "bli_thread_set_num_threads") || !dladdr(dlsym(handle, "dgemm_"), &place) ||
        !realpath(place.dli_fname, path.text))
        return (Path){""};
    const char *folder = dirname(path.text);
    return strncmp(path_last_name(folder), "blis-", 5) == 0 ? path_join(folder, "libblis.so.4")
                                                            : (Path){""};
}

/* Loads the file again, with the full BLIS first in the loader's search. If MKL is there already,
 * the file keeps its own BLIS, which reads its threads from the environment once. */
static void use_full_blis(const char *name, BlasFile *file) {
    Path path = full_blis_of(file->handle);
    void *blis = path.text[0] ? blas_kernel_open(path.text, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!blis)
        return;
    file->blas = blis;
    if (dlsym(RTLD_DEFAULT, "dgemm_") == dlsym(blis, "dgemm_") && !dlsym(RTLD_DEFAULT, "dgetrf_")) {
        dlclose(file->handle);
        file->handle = dlopen(name, RTLD_NOW);
    } else {
        file->fixed_threads = omp_get_max_threads();
        setenv("BLIS_NUM_THREADS", short_string("%d", file->fixed_threads).text, 1);
    }
}

/* Builds with 64-bit integers (ILP64) have the same symbols, so this tests the routines. ilaver
 * fills all 64 bits of its results. A length with its upper half set is 1 to a 32-bit build, and
 * negative to a 64-bit one. */
static bool has_wide_integers(const BlasFile *file) {
    double (*dot)(int64_t, const double *, int64_t, const double *, int64_t) = NULL;
    void (*version)(int64_t *, int64_t *, int64_t *) = NULL;
    const double one = 1;
    int64_t parts[] = {-1, -1, -1};
    if (find_routine(file->handle, "ilaver_", &version)) {
        version(&parts[0], &parts[1], &parts[2]);
        return parts[0] >= 0;
    }
    return find_routine(file->blas, "cblas_ddot", &dot) && dot(1, &one, 1, &one, 1) == 1 &&
           dot(1 - ((int64_t)1 << 32), &one, 1, &one, 1) == 0;
}

const char *blas_file_open(const char *name, int flags, BlasFile *file) {
    prepare_environment();
    void *handle = blas_kernel_open(name, RTLD_NOW | flags);
    *file = (BlasFile){handle, handle, 0};
    if (handle)
        use_full_blis(name, file);
    if (!file->handle)
        return dlerror();
    if (!has_wide_integers(file))
        return NULL;
    dlclose(file->handle);
    return "it takes 64-bit integers (ILP64); name the build with 32-bit ones, such as "
           "libopenblas.so.0";
}

/* FlexiBLAS also answers to the others' names. Libraries with none of these follow OpenMP. */
void blas_file_use_threads(const BlasFile *file, int threads) {
    void (*set)(int) = NULL, (*set_blis)(int64_t) = NULL;
    if (find_routine(file->blas, "flexiblas_set_num_threads", &set) ||
        find_routine(file->blas, "openblas_set_num_threads", &set) ||
        find_routine(file->blas, "MKL_Set_Num_Threads_Local", &set) ||
        find_routine(file->blas, "MKL_Set_Num_Threads", &set))
        set(threads);
    else if (find_routine(file->blas, "bli_thread_set_num_threads", &set_blis))
        set_blis(threads);
    omp_set_num_threads(threads);
}
