/* The libraries that the patterns call on the CPU. Each is loaded when a variant first needs it,
 * and all that are installed compete. */
#ifndef CPU_LIBRARIES_H
#define CPU_LIBRARIES_H

#include "traits.h"

/* A variant's traits. The first kind runs on our own team of threads, and so has them bound. */
#define OPENMP_LIBRARY(library) (VARIANT_LIBRARY | USES(library))
#define THREADED_LIBRARY(library) (OPENMP_LIBRARY(library) | BE_OWN_THREADS)

/* Of a library that has been started; NULL if it has none such. */
typedef void AnyRoutine(void);
AnyRoutine *library_routine(Library library, const char *name);
/* For the `open` of a variant that calls a LAPACK or MKL. Returns NULL, or why it cannot. */
const char *library_use_threads(Library library, int threads);

#endif
