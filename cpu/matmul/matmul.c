/* The matrix product on the CPU. Its twin is kernels/matmul/.
 *
 * plain: the three loops of the definition. The inner one walks down a column of B, a cache line
 *        for each number, and its additions wait for each other.
 * tuned: packed panels and a SIMD micro-kernel; see gemm.h. */
#include "gemm.h"

#include <omp.h>

static Product product_of(const BeCall *call) {
    const MatmulShape *shape = call->problem->shape;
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

static real *pack_of(const BeCall *call) {
    return (real *)call->scratch + (size_t)omp_get_thread_num() * PACK_REALS;
}

#ifndef BIG_BLOCK
#define BIG_BLOCK 3e7
#endif
/* A long product is cut into more blocks than threads and dealt out as they finish, so that one
 * disturbed core does not hold up the rest. */
static void multiply_by_blocks(const BeCall *call, const Product *product) {
    const double long_block_steps = BIG_BLOCK / sizeof(real) * VECTOR_BYTES / 16;
    size_t threads = (size_t)call->threads;
    double steps = (double)product->m * (double)product->n * (double)product->k / (double)threads;
    size_t blocks = threads * smaller(8, 1 + (size_t)(steps / long_block_steps));
    Grid grid = gemm_grid(product, blocks);
    size_t next = threads;
#pragma omp parallel num_threads(call->threads)
    for (size_t index = (size_t)omp_get_thread_num(); index < blocks;
         index = next_part(&next, blocks, threads))
        gemm_block(product, gemm_grid_block(product, grid, index), pack_of(call));
}

/* A small C with a long k has too few blocks to go round. Each thread takes a stretch of k, which
 * is also a contiguous stretch of B, and the partial products are added. */
static bool splits_depth(const BeCall *call, size_t m) {
    const MatmulShape *shape = call->problem->shape;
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
        size_t thread = (size_t)omp_get_thread_num();
        Range depth = share_of(product->k, LINE_REALS, thread, threads);
        Product part = *product;
        part.k = depth.count;
        part.a += depth.first;
        part.b += depth.first * part.b_row;
        part.c = thread == 0 ? product->c : partials + thread * spacing;
        gemm_block(&part, (Block){{0, part.m}, {0, part.n}}, pack_of(call));
#pragma omp barrier
        Range mine = share_of(cells, LINE_REALS, thread, threads);
        for (size_t other = 1; other < threads; other++)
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
        multiply_by_blocks(call, &product);
    return NULL;
}

void matmul_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "matmul", "plain", BE_CPU, REAL_DTYPES, BE_PLAIN, "three nested loops",
         NULL, run_plain, NULL},
        {sizeof(BeVariant), "matmul", "tuned", BE_CPU, REAL_DTYPES, 0,
         "packed panels and a SIMD micro-kernel", open_tuned, run_tuned, NULL},
    };
    registrar->add_variants(registrar, variants, sizeof variants / sizeof *variants);
}
