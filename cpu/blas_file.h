/* Opens a file that holds a BLAS or a LAPACK, so that it runs as well as it can: with the kernels
 * for this processor, with 32-bit integers, and on the threads that it is given. */
#ifndef CPU_BLAS_FILE_H
#define CPU_BLAS_FILE_H

#define MKL_FILES "libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so"
/* On Fedora and Red Hat, the names without a letter at the end are builds with no threads. */
#define OPENBLAS_FILES "libopenblasp.so.0", "libopenblaso.so.0", "libopenblas.so.0"
#define BLIS_FILES                                                                                 \
    "libblis-mt.so.5", "libblis-mt.so.4", "libbliso.so.4", "libblisp.so.4", "libblis.so.5",        \
        "libblis.so.4"
#define FLEXIBLAS_FILES "libflexiblas.so.3"

typedef struct {
    void *handle;
    void *blas;        /* the handle of the BLAS that it calls, which is mostly the same */
    int fixed_threads; /* of its LAPACK, if no other number can be set; else 0 */
} BlasFile;

/* `flags` are dlopen's, beside RTLD_NOW. Returns NULL, or why not. */
const char *blas_file_open(const char *name, int flags, BlasFile *file);
void blas_file_use_threads(const BlasFile *file, int threads);

#endif
