/* The micro-kernel. A tile of C stays in registers while k runs: each step loads one row of B's
 * tile and multiplies it by one value of A for each row of C. With AVX-512 that is 24 fused
 * multiply-adds for 10 loads, which keeps the arithmetic units busy. */
#include "gemm.h"

/* The shape of a tile: constants at each use, but for the lanes in a ragged tile's last vector. */
typedef struct {
    size_t rows, vectors;
    bool ragged;
    size_t last_lanes;
} Tile;

SPECIALISED Vector load_part(Tile tile, const real *row, size_t vector) {
    return tile.ragged && vector == tile.vectors - 1
               ? load_first(row + vector * LANES, tile.last_lanes)
               : load(row + vector * LANES);
}

SPECIALISED void add_step(Tile tile, Vector sums[TALL_ROWS][TILE_VECTORS], const real *a,
                          size_t a_row, const real *b, size_t b_row) {
    Vector b_values[TILE_VECTORS];
    UNROLLED for (size_t v = 0; v < tile.vectors; v++) {
        b_values[v] = load_part(tile, b, v);
        if (tile.rows == TILE_ROWS && v * LANES % LINE_REALS == 0)
            prefetch_to_l1(b, STEPS_AHEAD * b_row + v * LANES);
    }
    UNROLLED for (size_t r = 0; r < tile.rows; r++) {
        Vector a_value = broadcast(a[r * a_row]);
        UNROLLED for (size_t v = 0; v < tile.vectors; v++) {
            sums[r][v] += a_value * b_values[v];
        }
    }
}

SPECIALISED void write_tile(Tile tile, Vector sums[TALL_ROWS][TILE_VECTORS], real *c, size_t c_row,
                            bool accumulate) {
    UNROLLED for (size_t r = 0; r < tile.rows; r++, c += c_row) {
        UNROLLED for (size_t v = 0; v < tile.vectors; v++) {
            Vector value = accumulate ? sums[r][v] + load_part(tile, c, v) : sums[r][v];
            if (tile.ragged && v == tile.vectors - 1)
                store_first(c + v * LANES, value, tile.last_lanes);
            else
                store(c + v * LANES, value);
        }
    }
}

/* Between runs of LINE_REALS steps it prefetches one row of this tile of C, and in a strip's first
 * tile also the next strip's rows of A. Spread out like this, the prefetches never queue up. */
SPECIALISED void multiply_tile(Tile tile, const Product *strip, const real *b, real *c) {
    const size_t k = strip->k, a_row = strip->a_row, a_step = strip->a_step, b_row = strip->b_row;
    const real *a = strip->a;
    Vector sums[TALL_ROWS][TILE_VECTORS] = {{{0}}};
    size_t run = 0;
    for (; run < k / LINE_REALS; run++) {
        if (c == strip->c) {
            UNROLLED for (size_t r = 0; r < tile.rows; r++) {
                prefetch_to_l2(a, (tile.rows + r) * a_row);
            }
        }
        if (run < tile.rows) {
            UNROLLED for (size_t column = 0; column < tile.vectors * LANES; column += LINE_REALS) {
                prefetch_to_l2(c, run * strip->c_row + column);
            }
        }
#pragma GCC unroll 4
        for (size_t p = 0; p < LINE_REALS; p++, a += a_step, b += b_row)
            add_step(tile, sums, a, a_row, b, b_row);
    }
    for (size_t p = run * LINE_REALS; p < k; p++, a += a_step, b += b_row)
        add_step(tile, sums, a, a_row, b, b_row);
    write_tile(tile, sums, c, strip->c_row, strip->accumulate);
}

SPECIALISED void multiply_strip(size_t rows, const Product *strip, size_t b_tile) {
    const size_t width = rows > TILE_ROWS ? TALL_VECTORS : TILE_VECTORS, columns = width * LANES;
    size_t tiles = strip->n / columns, left_over = strip->n % columns;
    for (size_t t = 0; t < tiles; t++)
        multiply_tile((Tile){rows, width, false, LANES}, strip, strip->b + t * b_tile,
                      strip->c + t * columns);
    UNROLLED for (size_t vectors = 1; vectors <= width; vectors++) {
        if (divide_up(left_over, LANES) == vectors)
            multiply_tile((Tile){rows, vectors, true, left_over - (vectors - 1) * LANES}, strip,
                          strip->b + tiles * b_tile, strip->c + tiles * columns);
    }
}

void gemm_tall_strip(const Product *strip) {
    _Static_assert(TALL_ROWS == TILE_ROWS + 2, "one case for each height of a tall strip");
    if (strip->m == TALL_ROWS)
        multiply_strip(TALL_ROWS, strip, (size_t)TALL_VECTORS * LANES);
    else
        multiply_strip(TALL_ROWS - 1, strip, (size_t)TALL_VECTORS * LANES);
}

void gemm_strip(const Product *strip, size_t b_tile) {
    _Static_assert(TILE_ROWS == 6, "one case for each height of a strip");
    switch (strip->m) {
    case 1:
        multiply_strip(1, strip, b_tile);
        break;
    case 2:
        multiply_strip(2, strip, b_tile);
        break;
    case 3:
        multiply_strip(3, strip, b_tile);
        break;
    case 4:
        multiply_strip(4, strip, b_tile);
        break;
    case 5:
        multiply_strip(5, strip, b_tile);
        break;
    default:
        multiply_strip(6, strip, b_tile);
    }
}
