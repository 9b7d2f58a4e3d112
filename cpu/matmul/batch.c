/* A batch of square products on the CPU. Each thread takes whole ones.
 *
 * tuned: code for each small edge, with all its loops unrolled. Larger edges use the micro-kernel
 *        on an unpacked B, and the largest use the blocked product, which packs it. */
#include "../loops.h"
#include "gemm.h"

#include "workloads/matmul/batch.h"

enum { UNPACKED_EDGE = 96 };

static const char *batch_plain(const BeCall *call) {
    const BatchShape *shape = call->problem->shape;
    const real *a = call->buffers[MATMUL_A], *b = call->buffers[MATMUL_B];
    real *c = call->buffers[MATMUL_C];
    size_t batch = shape->batch, n = (size_t)shape->edge;
#pragma omp parallel for collapse(3)
    for (size_t m = 0; m < batch; m++) {
        for (size_t i = 0; i < n; i++) {
            for (size_t j = 0; j < n; j++) {
                real sum = 0;
                for (size_t p = 0; p < n; p++)
                    sum += a[(m * n + i) * n + p] * b[(m * n + p) * n + j];
                c[(m * n + i) * n + j] = sum;
            }
        }
    }
    return NULL;
}

/* Each row of C is a sum of B's rows. Rows are moved as whole vectors of the next size up, whose
 * spare lanes land on what is written next. So the last product of a share must not come here. */
#define DEFINE_SMALL(name, ROW_LANES)                                                              \
    SPECIALISED void name(size_t n, const real *restrict a, const real *restrict b,                \
                          real *restrict c) {                                                      \
        typedef real Row __attribute__((vector_size((ROW_LANES) * sizeof(real)),                   \
                                        aligned(sizeof(real)), may_alias));                        \
        UNROLLED for (size_t i = 0; i < n; i++) {                                                  \
            Row sum = a[i * n] * *(const Row *)b;                                                  \
            UNROLLED for (size_t p = 1; p < n; p++) {                                              \
                sum += a[i * n + p] * *(const Row *)(b + p * n);                                   \
            }                                                                                      \
            *(Row *)(c + i * n) = sum;                                                             \
        }                                                                                          \
    }
DEFINE_SMALL(multiply_in_twos, 2)
DEFINE_SMALL(multiply_in_fours, 4)
DEFINE_SMALL(multiply_in_eights, 8)

SPECIALISED void multiply_small(size_t n, size_t count, const real *a, const real *b, real *c) {
    for (size_t at = 0; at < count * n * n; at += n * n) {
        if (n <= 2)
            multiply_in_twos(n, a + at, b + at, c + at);
        else if (n <= 4)
            multiply_in_fours(n, a + at, b + at, c + at);
        else
            multiply_in_eights(n, a + at, b + at, c + at);
    }
}

static void multiply_one(size_t n, const real *a, const real *b, real *c, real *pack) {
    if (n > UNPACKED_EDGE) {
        gemm_block(&(Product){n, n, n, a, n, 1, b, n, c, n, false}, (Block){{0, n}, {0, n}}, pack);
        return;
    }
    for (size_t strip = 0, strips = divide_up(n, TILE_ROWS); strip < strips; strip++) {
        Range rows = share_of(n, 1, strip, strips);
        for (size_t at = rows.first * n; at < (rows.first + rows.count) * n; at += LINE_REALS) {
            prefetch_to_l2(a, n * n + at); /* of the next product */
            prefetch_to_l2(b, n * n + at);
        }
        gemm_strip(&(Product){rows.count, n, n, a + rows.first * n, n, 1, b, n, c + rows.first * n,
                              n, false},
                   TILE_COLUMNS);
    }
}

static void multiply_share(const BeCall *call, size_t thread, size_t team) {
    const BatchShape *shape = call->problem->shape;
    size_t n = (size_t)shape->edge, done = 0;
    Range share = share_of(shape->batch, 1, thread, team);
    const real *a = (const real *)call->buffers[MATMUL_A] + share.first * n * n;
    const real *b = (const real *)call->buffers[MATMUL_B] + share.first * n * n;
    real *c = (real *)call->buffers[MATMUL_C] + share.first * n * n;
    UNROLLED for (size_t edge = 1; edge <= 8; edge++) {
        if (n == edge && share.count > 0)
            multiply_small(edge, done = share.count - 1, a, b, c);
    }
    real *pack = n > UNPACKED_EDGE ? (real *)call->scratch + thread * PACK_REALS : NULL;
    for (; done < share.count; done++)
        multiply_one(n, a + done * n * n, b + done * n * n, c + done * n * n, pack);
}

static const char *open_tuned(BeCall *call) {
    call->scratch_bytes =
        call->problem->items > UNPACKED_EDGE ? (size_t)call->threads * PACK_BYTES : 0;
    return NULL;
}

/* A few large products are each shared by all threads. */
static const char *run_tuned(const BeCall *call) {
    const BatchShape *shape = call->problem->shape;
    size_t n = (size_t)shape->edge;
    if (n <= UNPACKED_EDGE || call->threads == 1 || shape->batch % (size_t)call->threads == 0 ||
        shape->batch > 4 * (size_t)call->threads)
        return run_shares(call, multiply_share);
    for (size_t at = 0; at < shape->batch * n * n; at += n * n)
        gemm_by_blocks(call, &(Product){n, n, n, (const real *)call->buffers[MATMUL_A] + at, n, 1,
                                        (const real *)call->buffers[MATMUL_B] + at, n,
                                        (real *)call->buffers[MATMUL_C] + at, n, false});
    return NULL;
}

void gemm_register_batch(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul-batch", "plain", BE_CPU, OWN_REAL, BE_PLAIN,
         "four nested loops", open_plain_rung, batch_plain, NULL},
        {sizeof(BeVariant), "matmul-batch", "tuned", BE_CPU, OWN_REAL, 0,
         "SIMD, unrolled for each small edge", open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
