#include "cupy.h"

#include <math.h>

/* These are multiples of the plain copy's time. One thread copies an input into pinned memory, and
 * only then does it cross the link. That memory is pinned once. A large result lands in pages that
 * the system has yet to clear, where a small one reuses the heap. */
static const double staged_upload_factor = 1.45, pinning_factor = 5, page_fault_factor = 3;
static const double large_result_bytes = 4 << 20;
/* Python's part in a call and in its copies, and loading CuPy's solvers. */
static const double python_call_s = 20e-6, python_copies_s = 30e-6, solvers_start_s = 0.2;
/* For an import that was not timed: the longest that we have seen. */
static const double assumed_import_s = 0.8;
/* Even with a stride, NumPy takes no longer than this to copy a byte. */
static const double slowest_copy_s = 1e-9;

double cupy_import_s(const Recording *recording) {
    double timed_s = recording->program.cupy_import_s;
    return timed_s > 0 ? timed_s : assumed_import_s;
}

static bool is_cusolver(const Result *result) {
    return result->timing->key.mode == MODE_RESIDENT &&
           result->timing->libraries & 1U << LIBRARY_CUSOLVER;
}

size_t cupy_cusolver_variants(const Point *point) {
    size_t count = 0;
    for (size_t i = 0; i < point->result_count; i++)
        count += is_cusolver(&point->results[i]);
    return count;
}

double cupy_kernel_s(const Point *point) {
    double seconds = point->best[MODE_RESIDENT]->warm_s;
    for (size_t i = 0; i < point->result_count; i++)
        if (is_cusolver(&point->results[i]))
            seconds = fmax(seconds, point->results[i].warm_s);
    return python_call_s + seconds;
}

static double upload_share(const Site *site) {
    return site->bytes_in / (site->bytes_in + site->bytes_out);
}

double cupy_copies_s(const Site *site, double plain_s) {
    double up_s = upload_share(site) * plain_s;
    bool is_large = site->bytes_out / (double)site->calls >= large_result_bytes;
    return python_copies_s + staged_upload_factor * up_s +
           (is_large ? page_fault_factor : 1) * (plain_s - up_s);
}

bool cupy_drops_call(const Site *site) {
    return site->by_numpy && site->name[0] && same(site->name + 1, "copy");
}

/* LAPACK's routines with no prediction, such as QR, have no operation. */
static bool is_solver(const Site *site) {
    bool is_lapack = site->operation == OPERATION_NONE || site->operation == OPERATION_LU ||
                     site->operation == OPERATION_CHOLESKY || site->operation == OPERATION_EIGEN ||
                     site->operation == OPERATION_SVD;
    return site->by_numpy && is_lapack && !cupy_drops_call(site);
}

double cupy_start_s(const Site *site, double plain_s) {
    return pinning_factor * upload_share(site) * plain_s + (is_solver(site) ? solvers_start_s : 0);
}

double cupy_dropped_share(const Recording *recording) {
    double copies_s = 0, solvers_s = 0;
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++) {
        copies_s += cupy_drops_call(site) ? site->cpu_s : 0;
        solvers_s += is_solver(site) ? site->cpu_s : 0;
    }
    return solvers_s > 0 ? copies_s / solvers_s : 0;
}

double cupy_dropped_s(const Site *site, double share) {
    return is_solver(site) ? fmin(share * site->cpu_s,
                                  slowest_copy_s * fmax(0, site->bytes_in + site->bytes_out))
                           : 0;
}
