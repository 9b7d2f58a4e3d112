#include "libraries.h"

#include "blas_file.h"
#include "cpu.h"
#include "routines.h"
#include "support/error.h"
#include "support/macros.h"

enum { MAX_PARTS = 2 };

/* FFTW comes in two parts, one for each precision. */
static void *handles[LIBRARY_COUNT][MAX_PARTS];
static BlasFile lapacks[LIBRARY_COUNT];
static const char *chosen_file, *why_declined;
static unsigned declined_libraries;

void cpu_libraries_choose(const char *file, unsigned declined, const char *reason) {
    chosen_file = file;
    declined_libraries = declined;
    why_declined = reason;
}

AnyRoutine *library_routine(Library library, const char *name) {
    AnyRoutine *routine = NULL;
    for (size_t part = 0; part < MAX_PARTS && !routine && handles[library][part]; part++)
        find_routine(handles[library][part], name, &routine);
    return routine;
}

static Library vendor_of(void *handle) {
    if (dlsym(handle, "flexiblas_set_num_threads")) /* it also has some of MKL's names */
        return LIBRARY_LAPACK;
    if (dlsym(handle, "MKL_Set_Num_Threads") || dlsym(handle, "DftiComputeForward"))
        return LIBRARY_MKL;
    return dlsym(handle, "openblas_get_config") ? LIBRARY_OPENBLAS : LIBRARY_LAPACK;
}

/* MKL exports its routines globally, so another LAPACK's inner calls would go to MKL. RTLD_DEEPBIND
 * prevents that, but the sanitizers and other C libraries do not support it. */
#if defined(RTLD_DEEPBIND) && !defined(BREAKEVEN_SANITIZE)
enum { OWN_ROUTINES_FIRST = RTLD_DEEPBIND };
#else
enum { OWN_ROUTINES_FIRST = 0 };
#endif

static bool open_lapack(const char *name, Library library, BlasFile *file) {
    return name && !blas_file_open(name, library == LIBRARY_MKL ? 0 : OWN_ROUTINES_FIRST, file) &&
           dlsym(file->handle, "dgetrf_") && vendor_of(file->handle) == library;
}

/* The file that --blas names stands in for its vendor's usual one. */
static bool start_lapack(Library library) {
    static const char *const usual[][4] = {[LIBRARY_MKL] = {MKL_FILES},
                                           [LIBRARY_OPENBLAS] = {OPENBLAS_FILES, "liblapack.so.3"},
                                           [LIBRARY_LAPACK] = {FLEXIBLAS_FILES, "liblapack.so.3"}};
    bool found = open_lapack(chosen_file, library, &lapacks[library]);
    for (size_t i = 0; i < COUNT_OF(*usual) && !found; i++)
        found = open_lapack(usual[library][i], library, &lapacks[library]);
    handles[library][0] = found ? lapacks[library].handle : NULL;
    return found;
}

bool cpu_is_lapack(const char *name) {
    BlasFile file;
    return open_lapack(name, LIBRARY_MKL, &file) || open_lapack(name, LIBRARY_OPENBLAS, &file) ||
           open_lapack(name, LIBRARY_LAPACK, &file);
}

static bool start_fftw(void) {
    static const char *const files[] = {"libfftw3_omp.so.3", "libfftw3f_omp.so.3"};
    void *parts[MAX_PARTS];
    for (size_t part = 0; part < MAX_PARTS; part++)
        if (!(parts[part] = dlopen(files[part], RTLD_NOW | RTLD_LOCAL)))
            return false;
    memcpy(handles[LIBRARY_FFTW], parts, sizeof parts);
    ((int (*)(void))library_routine(LIBRARY_FFTW, "fftw_init_threads"))();
    ((int (*)(void))library_routine(LIBRARY_FFTW, "fftwf_init_threads"))();
    return true;
}

const char *cpu_library_start(Library library) {
    static const char *const absences[LIBRARY_COUNT] = {
        [LIBRARY_MKL] = "MKL was not found; the package libmkl-rt brings it, or --blas names it",
        [LIBRARY_OPENBLAS] = "OpenBLAS was not found; the package libopenblas0 brings it",
        [LIBRARY_LAPACK] = "no LAPACK was found but for MKL and OpenBLAS",
        [LIBRARY_FFTW] =
            "FFTW was not found; the packages libfftw3-single3 and libfftw3-double3 bring it"};
    static bool is_absent[LIBRARY_COUNT];
    if (!absences[library])
        return NULL;
    if (declined_libraries & USES(library))
        return why_declined;
    if (!handles[library][0] && !is_absent[library])
        is_absent[library] = !(library == LIBRARY_FFTW ? start_fftw() : start_lapack(library));
    return is_absent[library] ? absences[library] : NULL;
}

const char *library_use_threads(Library library, int threads) {
    const BlasFile *file = &lapacks[library];
    blas_file_use_threads(file, threads);
    return file->fixed_threads && file->fixed_threads != threads
               ? "the BLIS under this LAPACK cannot change its number of threads"
               : NULL;
}
