/* What would make a slow library call quicker on the same CPU. Only a library that the user can
 * have counts, and never our own kernels. */
#ifndef WATCH_ANALYSIS_REMEDY_H
#define WATCH_ANALYSIS_REMEDY_H

#include "commands/watch/recording.h"
#include "core/analysis/analysis.h"

/* In measured/'s metadata, if OPENBLAS_CORETYPE gave the program other kernels than ours. */
#define KERNEL_WAS_FORCED "blas_kernel_was_forced"

typedef enum { REMEDY_KERNEL, REMEDY_ROUTINE, REMEDY_LIBRARY, REMEDY_NONE } RemedyKind;

typedef struct {
    RemedyKind kind;
    double seconds;      /* of all the site's calls */
    const char *library; /* that took so long, such as "MKL" */
    const char *routine; /* for REMEDY_ROUTINE, without its letter for the type */
} Remedy;

/* `point` is the site's stand-in, as measured where the program ran. */
Remedy remedy_for(const Site *site, const Analysis *on_own_cpu, const Point *point);

#endif
