/* Cuts C into blocks that share nothing, so that threads never wait for each other. A tall block
 * reads much of A and a wide one much of B; the grid with the fastest largest block is chosen. */
#include "gemm.h"

#include <math.h>

/* What a step of k costs a block, in units of one vector multiply-add. */
static double block_cost(size_t rows, size_t columns, size_t k) {
    const double fetch_b = 12, fetch_a = 6; /* a vector, from beyond the core's own cache */
    const double start_row = 100;           /* of C, which the prefetcher cannot foresee */
    size_t vectors = divide_up(columns, LANES), depth = smaller(k, PACKED_DEPTH);
    /* A tile of one vector has a load for each multiply-add. */
    double arithmetic = (double)rows * ((double)vectors + (vectors % TILE_VECTORS == 1 ? 0.5 : 0));
    double row_passes = (double)rows * (double)divide_up(columns * depth, PACK_REALS);
    return arithmetic + fetch_b * (double)vectors +
           row_passes * (fetch_a / LANES + start_row / (double)depth);
}

Grid gemm_grid(const Product *product, size_t parts) {
    Grid best = {1, 1, TILE_COLUMNS};
    double best_cost = INFINITY;
    for (size_t column_parts = 1; column_parts <= parts; column_parts++) {
        size_t row_parts = parts / column_parts;
        if (parts / row_parts != column_parts) /* more column parts would fit beside these rows */
            continue;
        size_t columns = divide_up(product->n, column_parts);
        bool whole_tiles = round_up(columns, TILE_COLUMNS) == round_up(columns, LANES);
        double cost = block_cost(divide_up(product->m, row_parts), columns, product->k);
        if (cost < best_cost) {
            best_cost = cost;
            best = (Grid){row_parts, column_parts, whole_tiles ? TILE_COLUMNS : LANES};
        }
    }
    return best;
}

Block gemm_grid_block(const Product *product, Grid grid, size_t index) {
    if (index >= grid.row_parts * grid.column_parts)
        return (Block){{0, 0}, {0, 0}};
    return (Block){
        share_of(product->m, 1, index / grid.column_parts, grid.row_parts),
        share_of(product->n, grid.column_unit, index % grid.column_parts, grid.column_parts)};
}

/* Cut `index` of `cuts`: half the rows, then half the rest, and so on, and last all that remain. */
static Range halved(Range rows, size_t index, size_t cuts) {
    size_t strips = divide_up(rows.count, TILE_ROWS);
    size_t first = (strips - (strips >> index)) * TILE_ROWS;
    size_t end = index + 1 < cuts ? (strips - (strips >> (index + 1))) * TILE_ROWS : rows.count;
    return (Range){rows.first + first, end - first};
}

/* Each block packs its own B, so tall blocks are kept few. */
static size_t blocks_for_each_thread(const Product *product, size_t threads) {
    const double long_block_steps = 1.5e6 * LANES;
    double steps = (double)product->m * (double)product->n * (double)product->k / (double)threads;
    size_t each =
        smaller(steps > 64 * long_block_steps ? 8 : 4, 1 + (size_t)(steps / long_block_steps));
    return each > 2 && product->m / gemm_grid(product, 2 * threads).row_parts >= 1000 ? 2 : each;
}

/* A long product is cut into more blocks than threads, handed out as threads come free, so that one
 * disturbed core does not hold up the rest. The last ones are cut again, down to 100 rows or so, so
 * that all threads finish together. */
void gemm_by_blocks(const BeCall *call, const Product *product) {
    size_t threads = (size_t)call->threads, claimed = 0, cuts = 1;
    size_t blocks = threads * blocks_for_each_thread(product, threads);
    Grid grid = gemm_grid(product, blocks);
    while (blocks > threads && cuts < 5 && (product->m / grid.row_parts) >> cuts >= 100)
        cuts++;
    size_t whole = blocks - threads, parts = whole + threads * cuts;
#pragma omp parallel num_threads(call->threads)
    for (size_t part = (size_t)omp_get_thread_num(); part < parts;
         part = next_part(&claimed, parts, team_size())) {
        Block block =
            gemm_grid_block(product, grid, part < whole ? part : whole + (part - whole) % threads);
        if (part >= whole)
            block.rows = halved(block.rows, (part - whole) / threads, cuts);
        gemm_block(product, block, gemm_pack_of(call));
    }
}
