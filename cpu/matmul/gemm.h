/* The CPU's matrix product, in three layers:
 *
 *   partition.c   cuts C into a block for each thread
 *   blocked.c     walks one block so that its piece of B, packed, stays in the L2 cache
 *   microkernel.c computes one tile of C in registers
 *
 * The network in cpu/mlp/ is built on the same three. narrow/ has bf16, f16 and i8. */
#ifndef CPU_GEMM_H
#define CPU_GEMM_H

#include "../simd.h"

/* A tile's sums fill three quarters of the registers; the rest hold one row of B and a value of A.
 */
enum { TILE_ROWS = 6, TILE_VECTORS = VECTOR_REGISTERS / 8, TILE_COLUMNS = TILE_VECTORS * LANES };

/* As many sums in a taller shape, which takes seven or eight rows in one pass over B. */
enum { TALL_ROWS = 8, TALL_VECTORS = TILE_ROWS * TILE_VECTORS / TALL_ROWS };

/* B comes from the L2 cache, and is prefetched this many steps of k ahead. */
enum { STEPS_AHEAD = 8 };

/* The packed piece of B. Processors with AVX-512 have at least 1 MiB of L2 cache a core. */
enum {
    PACK_BYTES = (VECTOR_BYTES == 64 ? 512 : 256) * 1024,
    PACK_REALS = PACK_BYTES / sizeof(real)
};

/* Its rows: the steps of k between two updates of C. */
enum { PACKED_DEPTH = LANES == 16 ? 512 : 256 };

/* C[m x n] = A[m x k] B[k x n], or C += A B. A(i, p) is a[i * a_row + p * a_step], so that A may
 * be a transpose. */
typedef struct {
    size_t m, n, k;
    const real *a;
    size_t a_row, a_step;
    const real *b;
    size_t b_row;
    real *c;
    size_t c_row;
    bool accumulate;
} Product;

typedef struct {
    Range rows, columns;
} Block;

typedef struct {
    size_t row_parts, column_parts, column_unit;
} Grid;

#define gemm_grid PER_BUILD(gemm_grid)
#define gemm_grid_block PER_BUILD(gemm_grid_block)
#define gemm_block PER_BUILD(gemm_block)
#define gemm_strip PER_BUILD(gemm_strip)
#define gemm_tall_strip PER_BUILD(gemm_tall_strip)
#define gemm_few_columns PER_BUILD(gemm_few_columns)
#define gemm_by_blocks PER_BUILD(gemm_by_blocks)
#define gemm_register_batch PER_BUILD(gemm_register_batch)
#define gemm_register_narrow PER_BUILD(gemm_register_narrow)

/* The cheapest way to cut C into at most `parts` blocks, and block `index` of it (maybe empty). */
Grid gemm_grid(const Product *product, size_t parts);
Block gemm_grid_block(const Product *product, Grid grid, size_t index);

/* Computes one block of C on this thread. `pack` holds PACK_BYTES. */
void gemm_block(const Product *product, Block block, real *pack);

/* This thread's, in the call's scratch. */
static inline real *gemm_pack_of(const BeCall *call) {
    return (real *)call->scratch + (size_t)omp_get_thread_num() * PACK_REALS;
}

/* All of it, on the call's threads. Its scratch has PACK_BYTES for each. */
void gemm_by_blocks(const BeCall *call, const Product *product);
void gemm_register_batch(BeRegistrar *registrar);
void gemm_register_narrow(BeRegistrar *registrar);

/* A product of at most TILE_ROWS rows. B's tiles of TILE_COLUMNS columns lie `b_tile` apart. */
void gemm_strip(const Product *strip, size_t b_tile);
/* A product of more than TILE_ROWS and at most TALL_ROWS rows, whose B is not packed. */
void gemm_tall_strip(const Product *strip);

/* A product with too few columns to fill a vector, and a_step == 1. */
enum { FEW_COLUMNS = LANES / 2 };
void gemm_few_columns(const Product *product, real *pack);

#endif
