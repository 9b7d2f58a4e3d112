/* What well-known functions do, in their user's words, and which of our workloads is like that. */
#ifndef WATCH_ANALYSIS_KNOWN_WORK_H
#define WATCH_ANALYSIS_KNOWN_WORK_H

#include "commands/watch/packages.h"

typedef struct {
    const char *label;
    const char *workload;        /* NULL if none is like it */
    BeDtype dtype;               /* of its curve; 0 for any */
    const char *flags;           /* for `ask`, where the program's own sizes are not known */
    const char *in_numpy, *in_r; /* what a script says to make such a library call */
} KnownWork;

/* NULL if it is none. */
const KnownWork *known_work_of(const Package *package, const Site *site);
/* "@" for NumPy's dgemm; or NULL. */
const char *known_work_spelling(const Site *site);

/* Sparse products between dot products of one length are taken for an iterative solver. */
extern const KnownWork *const sparse_products, *const iterative_solver;

#endif
