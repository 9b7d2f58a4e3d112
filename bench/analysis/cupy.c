#include "cupy.h"

/* These are multiples of the plain copy's time. One thread copies an input into pinned memory, and
 * only then does it cross the link. That memory is pinned once. A large result lands in pages that
 * the system has yet to clear, where a small one reuses the heap. */
static const double staged_up = 1.45, pinning = 5, into_new_pages = 3;
static const double large_result_bytes = 4 << 20;
/* Python's part in a call, and loading CuPy's solvers. */
static const double python_call_s = 50e-6, solvers_start_s = 0.2;

/* Of cuSOLVER's ways to an SVD, CuPy takes the slower. */
const Result *cupy_kernel(const Point *point) {
    const Result *kernel = point->best[MODE_RESIDENT];
    for (const Result *other = point->results; other < point->results + point->result_count;
         other++)
        if (other->timing->key.mode == MODE_RESIDENT &&
            other->timing->libraries & 1U << LIBRARY_CUSOLVER && other->warm_s > kernel->warm_s)
            kernel = other;
    return kernel;
}

static double share_going_up(const Site *site) {
    return site->bytes_in / (site->bytes_in + site->bytes_out);
}

double cupy_copies_s(const Site *site, double plain_s) {
    double up_s = share_going_up(site) * plain_s;
    bool is_large = site->bytes_out / (double)site->calls >= large_result_bytes;
    return python_call_s + staged_up * up_s + (is_large ? into_new_pages : 1) * (plain_s - up_s);
}

static bool is_copy(const Site *site) {
    return site->by_numpy && site->name[0] && same(site->name + 1, "copy");
}

/* LAPACK's routines with no forecast, such as QR, have no operation. */
static bool is_solver(const Site *site) {
    bool is_lapack = site->operation == OPERATION_NONE || site->operation == OPERATION_LU ||
                     site->operation == OPERATION_CHOLESKY || site->operation == OPERATION_EIGEN ||
                     site->operation == OPERATION_SVD;
    return site->by_numpy && is_lapack && !is_copy(site);
}

double cupy_start_s(const Site *site, double plain_s) {
    return pinning * share_going_up(site) * plain_s + (is_solver(site) ? solvers_start_s : 0);
}

double cupy_shed_share(const Recording *recording) {
    double copies_s = 0, solvers_s = 0;
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++) {
        copies_s += is_copy(site) ? site->cpu_s : 0;
        solvers_s += is_solver(site) ? site->cpu_s : 0;
    }
    return solvers_s > 0 ? copies_s / solvers_s : 0;
}

double cupy_shed_s(const Site *site, double share) {
    return is_solver(site) ? share * site->cpu_s : 0;
}
