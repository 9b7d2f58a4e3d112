/* Cuts C into blocks that share nothing, so that threads never wait for each other. A tall block
 * reads much of A and a wide one much of B; the grid with the quickest largest block is chosen. */
#include "gemm.h"

#include <math.h>

/* What a step of k costs a block, in units of one vector multiply-add. */
static double block_cost(size_t rows, size_t columns, size_t k) {
    const double fetch_b = 12, fetch_a = 6; /* a vector, from beyond the core's own cache */
    const double start_row = 100;           /* of C, which the prefetcher cannot foresee */
    size_t vectors = divide_up(columns, LANES), depth = smaller(k, PACKED_DEPTH);
    /* A tile of one vector has a load for each multiply-add. */
    double arithmetic = (double)rows * ((double)vectors + (vectors % TILE_VECTORS == 1 ? 0.5 : 0));
    double row_visits = (double)rows * (double)divide_up(columns * depth, PACK_REALS);
    return arithmetic + fetch_b * (double)vectors +
           row_visits * (fetch_a / LANES + start_row / (double)depth);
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
