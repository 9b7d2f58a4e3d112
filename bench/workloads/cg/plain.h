/* The plain rung of cg, for both sides: a loop for each line of the textbook's algorithm. */
#include "cg.h"
#include "workloads/spmv/plain.h"

static double cg_plain_dot(size_t n, const real *a, const real *b) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* y = a x + b y */
static void cg_plain_mix(size_t n, double a, const real *x, double b, real *y) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++)
        y[i] = (real)a * x[i] + (real)b * y[i];
}

static const char *cg_plain(const BeCall *call) {
    size_t n = call->problem->items, steps = ((const CsrShape *)call->problem->shape)->steps;
    const real *b = call->buffers[CSR_IN];
    real *x = call->buffers[CSR_OUT], *r = call->scratch, *p = r + cg_stride(call),
         *q = p + cg_stride(call);
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) {
        x[i] = 0;
        r[i] = p[i] = b[i];
    }
    double rr = cg_plain_dot(n, r, r), negligible = cg_negligible(call->problem->dtype, rr);
    for (size_t step = 0; step < steps; step++) {
        spmv_plain_rows(call, p, q);
        double pq = cg_plain_dot(n, p, q), alpha = rr > negligible ? rr / pq : 0;
        cg_plain_mix(n, alpha, p, 1, x);
        cg_plain_mix(n, -alpha, q, 1, r);
        double next = cg_plain_dot(n, r, r);
        cg_plain_mix(n, 1, r, rr > negligible ? next / rr : 0, p);
        rr = next;
    }
    return NULL;
}
