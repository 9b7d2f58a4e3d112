/* How a port of a NumPy program's calls to CuPy differs from our own workloads with plain copies.
 * docs/watch.md says how the figures were found. */
#ifndef WATCH_ANALYSIS_CUPY_H
#define WATCH_ANALYSIS_CUPY_H

#include "commands/watch/recording.h"
#include "core/analysis/curves/curve.h"

/* A call on resident data, at a point that has one. Of cuSOLVER's ways to an SVD, CuPy takes the
 * slower, so a point that lacks one of the ways is no guide. */
double cupy_kernel_s(const Point *point);
size_t cupy_ways(const Point *point);

/* Of one call, whose plain copies would take `plain_s`: its copies, and its further start-up. */
double cupy_copies_s(const Site *site, double plain_s);
double cupy_start_s(const Site *site, double plain_s);

/* NumPy copies each matrix into LAPACK's order and back, which a port does not. The share is their
 * time for each second in such calls, and gives a site's part. */
bool cupy_sheds(const Site *site);
double cupy_shed_share(const Recording *recording);
double cupy_shed_s(const Site *site, double share);

#endif
