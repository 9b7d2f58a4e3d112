/* The matrix product on the CPU. Its GPU twin is kernels/matmul/.
 *
 * plain: the three loops of the definition. The inner one walks down a column of B, a cache line
 *        for each number, and its additions wait for each other.
 * tuned: packed panels and a SIMD micro-kernel; see gemm.h. */
#include "workloads/matmul/matmul.h"
#include "../blas.h"
#include "gemm.h"

#include <omp.h>

static Product product_of(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    return (Product){.m = call->count,
                     .n = shape->n,
                     .k = shape->k,
                     .a = (const real *)call->buffers[MATMUL_A] + call->first * shape->k,
                     .a_row = shape->k,
                     .a_step = 1,
                     .b = call->buffers[MATMUL_B],
                     .b_row = shape->n,
                     .c = (real *)call->buffers[MATMUL_C] + call->first * shape->n,
                     .c_row = shape->n};
}

static const char *run_plain(const BeCall *call) {
    const Product product = product_of(call);
    const size_t n = product.n, k = product.k;
#pragma omp parallel for num_threads(call->threads)
    for (size_t i = 0; i < product.m; i++) {
        for (size_t j = 0; j < n; j++) {
            real sum = 0;
            for (size_t p = 0; p < k; p++)
                sum += product.a[i * k + p] * product.b[p * n + j];
            product.c[i * n + j] = sum;
        }
    }
    return NULL;
}

/* A small C with a long k has too few blocks to go round. Each thread takes a stretch of k, which
 * is also a contiguous stretch of B, and the partial products are added. */
static bool splits_depth(const BeCall *call, size_t m) {
    const BeMatmulShape *shape = call->problem->shape;
    size_t threads = (size_t)call->threads;
    return threads > 1 && m <= 64 && m * shape->n <= PACK_REALS / 2 &&
           shape->k >= threads * (4 * m + 32);
}

static void multiply_by_depth(const BeCall *call, const Product *product) {
    size_t threads = (size_t)call->threads, cells = product->m * product->n;
    size_t spacing = round_up(cells, LINE_REALS);
    real *partials = (real *)call->scratch + threads * PACK_REALS;
#pragma omp parallel num_threads(call->threads)
    {
        size_t thread = (size_t)omp_get_thread_num(), team = team_size();
        Range depth = share_of(product->k, LINE_REALS, thread, team);
        Product part = *product;
        part.k = depth.count;
        part.a += depth.first;
        part.b += depth.first * part.b_row;
        part.c = thread == 0 ? product->c : partials + thread * spacing;
        gemm_block(&part, (Block){{0, part.m}, {0, part.n}}, gemm_pack_of(call));
#pragma omp barrier
        Range mine = share_of(cells, LINE_REALS, thread, team);
        for (size_t other = 1; other < team; other++)
            for (size_t i = mine.first; i < mine.first + mine.count; i++)
                product->c[i] += partials[other * spacing + i];
    }
}

static const char *open_tuned(BeCall *call) {
    size_t partial_bytes = splits_depth(call, 1) ? PACK_BYTES / 2 : 0;
    call->scratch_bytes = (size_t)call->threads * (PACK_BYTES + partial_bytes);
    return NULL;
}

static const char *run_tuned(const BeCall *call) {
    Product product = product_of(call);
    if (call->threads == 1)
        gemm_block(&product, (Block){{0, product.m}, {0, product.n}}, call->scratch);
    else if (splits_depth(call, product.m))
        multiply_by_depth(call, &product);
    else
        gemm_by_blocks(call, &product);
    return NULL;
}

static const char *run_blas(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    int m = (int)call->count, n = (int)shape->n, k = (int)shape->k;
    real *a = call->buffers[MATMUL_A], *b = call->buffers[MATMUL_B], *c = call->buffers[MATMUL_C];
    BLAS(gemm)
    (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a + call->first * shape->k, k, b, n, 0,
     c + call->first * shape->n, n);
    return NULL;
}

void PER_BUILD(matmul_register)(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul", "plain", BE_CPU, REAL_DTYPES, BE_PLAIN, "three nested loops",
         NULL, run_plain, NULL},
        {sizeof(BeVariant), "matmul", "tuned", BE_CPU, REAL_DTYPES, 0,
         "packed panels and a SIMD micro-kernel", open_tuned, run_tuned, NULL},
        {sizeof(BeVariant), "matmul", "blas", BE_CPU, REAL_DTYPES, BLAS_TRAITS,
         "the installed CBLAS", blas_open_product, run_blas, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
    gemm_register_batch(registrar);
#if ELEMENT_BITS == 32
    gemm_register_narrow(registrar);
#endif
}
