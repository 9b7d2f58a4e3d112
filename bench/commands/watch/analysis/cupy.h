/* How a port of a NumPy program's calls to CuPy differs from our own workloads with plain copies.
 * docs/watch.md says how the figures were found. */
#ifndef WATCH_ANALYSIS_CUPY_H
#define WATCH_ANALYSIS_CUPY_H

#include "commands/watch/recording.h"
#include "core/analysis/curves/curve.h"

/* Every port with CuPy pays this, beside starting the GPU. */
double cupy_import_s(const Recording *recording);

/* The time of a call on resident data, at a point that has one. CuPy's SVD is the slower of our
 * cuSOLVER variants, so only points that measured all of them may be used. */
double cupy_kernel_s(const Point *point);
size_t cupy_cusolver_variants(const Point *point);

/* Of one call, whose plain copies would take `plain_s`: its copies, and its further start-up. */
double cupy_copies_s(const Site *site, double plain_s);
double cupy_start_s(const Site *site, double plain_s);

/* NumPy copies each matrix into LAPACK's order and back, and a port drops those copies. The share
 * is their time per second of LAPACK calls, by which they are divided among the sites. */
bool cupy_drops_call(const Site *site);
double cupy_dropped_share(const Recording *recording);
double cupy_dropped_s(const Site *site, double share);

#endif
