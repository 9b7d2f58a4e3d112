/* How a port of a NumPy program's calls to CuPy differs from our own workloads with plain copies.
 * docs/watch.md says how the figures were found. */
#ifndef ANALYSIS_CUPY_H
#define ANALYSIS_CUPY_H

#include "curve.h"
#include "results/recording.h"

/* The resident result that works as CuPy's routine does; NULL if the point has none at all. */
const Result *cupy_kernel(const Point *point);

/* Of one call, whose plain copies would take `plain_s`: its copies, and its further start-up. */
double cupy_copies_s(const Site *site, double plain_s);
double cupy_start_s(const Site *site, double plain_s);

/* NumPy copies each matrix into LAPACK's order and back, which a port does not. The share is their
 * time for each second in such calls, and gives a site's part. */
double cupy_shed_share(const Recording *recording);
double cupy_shed_s(const Site *site, double share);

#endif
