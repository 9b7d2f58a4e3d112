/* Conjugate gradients on the CPU. Their GPU twin is kernels/cg.cu.
 *
 * tuned: one parallel region, in which each thread keeps its rows. The six loops of an iteration
 * are fused into three, with a barrier after each. */
#include "rows.h"

#include "workloads/cg/cg.h"

enum { BLOCK = 1024 };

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

static const char *open_tuned(BeCall *call) {
    cg_open(call);
    call->scratch_bytes += 2 * (size_t)call->threads * CACHE_LINE_BYTES;
    return NULL;
}

static double dot_block(const real *a, const real *b, size_t count) {
    real sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Every thread gets the same sum. The two sets are used in turn. */
static double sum_over_team(void *slots, size_t set, size_t thread, size_t team, double own) {
    double total = 0;
    *slot_of(slots, set, thread, team) = own;
    team_barrier(team);
    for (size_t other = 0; other < team; other++)
        total += *slot_of(slots, set, other, team);
    return total;
}

static double update_residual(Range rows, real alpha, const real *restrict q, real *restrict r) {
    double rr = 0;
    for (size_t first = rows.first, end = first + rows.count; first < end; first += BLOCK) {
        size_t count = smaller(BLOCK, end - first);
        real sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
        for (size_t i = first; i < first + count; i++) {
            r[i] -= alpha * q[i];
            sum += r[i] * r[i];
        }
        rr += sum;
    }
    return rr;
}

/* x is updated here, and not with r, so that p is read only once. */
static void update_x_and_p(Range rows, real alpha, real beta, const real *restrict r,
                           real *restrict p, real *restrict x) {
    for (size_t i = rows.first; i < rows.first + rows.count; i++) {
        x[i] += alpha * p[i];
        p[i] = r[i] + beta * p[i];
    }
}

static void solve_share(const BeCall *call, size_t thread, size_t team) {
    size_t stride = cg_stride(call), steps = ((const CsrShape *)call->problem->shape)->steps;
    real *x = call->buffers[CSR_OUT], *r = call->scratch, *p = r + stride, *q = p + stride;
    void *slots = q + stride;
    Range rows = rows_of(call, thread, team);
    size_t end = rows.first + rows.count;
    for (size_t i = rows.first; i < end; i++) {
        x[i] = q[i] = 0;
        r[i] = p[i] = ((const real *)call->buffers[CSR_IN])[i];
    }
    double rr = sum_over_team(slots, 0, thread, team, update_residual(rows, 0, q, r));
    double negligible = cg_negligible(call->problem->dtype, rr);
    for (size_t step = 0; step < steps; step++) {
        double pq = 0;
        for (size_t first = rows.first; first < end; first += BLOCK) {
            Range block = {first, smaller(BLOCK, end - first)};
            multiply_rows(call, block, p, q);
            pq += dot_block(p + first, q + first, block.count);
        }
        pq = sum_over_team(slots, 1, thread, team, pq);
        real alpha = rr > negligible ? (real)(rr / pq) : 0;
        double next = sum_over_team(slots, 0, thread, team, update_residual(rows, alpha, q, r));
        real beta = rr > negligible ? (real)(next / rr) : 0;
        update_x_and_p(rows, alpha, beta, r, p, x);
        rr = next;
        team_barrier(team);
    }
}

static const char *run_tuned(const BeCall *call) {
    return run_shares(call, solve_share);
}

static const char *open_plain(BeCall *call) {
    open_plain_rung(call);
    return cg_open(call);
}

void PER_BUILD(cg_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "cg", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "a loop for each line of the algorithm", open_plain, cg_plain, NULL},
        {sizeof(BeVariant), "cg", "tuned", BE_CPU, OWN_REAL, 0,
         "fused loops in one parallel region", open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
