/* One thread's block of C. A piece of B that fits the L2 cache is packed, tile after tile, in the
 * order that the micro-kernel reads it; then all the block's rows of A stream past it. A is read
 * where it lies: six rows at a time are six streams, which the prefetcher follows. */
#include "gemm.h"

enum {
    STREAMED_DEPTH = 16, /* rows of an unpacked B read side by side: what a prefetcher can follow */
    FEW_ROWS = 2 * TILE_ROWS,
    SOME_ROWS = 8 * TILE_ROWS,
    L1_REALS = 32768 / sizeof(real),
    PAGE_REALS = 4096 / sizeof(real),
};

static void pack_b(const real *b, size_t b_row, size_t depth, size_t columns, real *pack) {
    size_t whole = columns / TILE_COLUMNS * TILE_COLUMNS;
    for (size_t p = 0; p < depth; p++, b += b_row) {
        real *to = pack + p * TILE_COLUMNS;
        for (size_t j = 0; j < whole; j += TILE_COLUMNS, to += depth * TILE_COLUMNS) {
            UNROLLED for (size_t v = 0; v < TILE_COLUMNS; v += LANES) {
                prefetch_to_l2(b, 8 * b_row + j + v);
                store(to + v, load(b + j + v));
            }
        }
        for (size_t j = whole; j < columns; j += LANES, to += LANES)
            store(to, load_first(b + j, smaller(LANES, columns - j)));
    }
}

/* Two last strips of four rows run faster than one of six and one of two. */
static size_t strip_height(size_t rows_left) {
    return rows_left >= FEW_ROWS   ? TILE_ROWS
           : rows_left > TILE_ROWS ? (rows_left + 1) / 2
                                   : rows_left;
}

static void multiply_piece(Product piece, size_t b_tile) {
    for (size_t rows_left = piece.m; rows_left > 0; rows_left -= piece.m) {
        piece.m = strip_height(rows_left);
        gemm_strip(&piece, b_tile);
        piece.a += piece.m * piece.a_row;
        piece.c += piece.m * piece.c_row;
    }
}

/* Packing pays only if enough rows of A use the copy. A B with short rows that fits the cache is
 * nearly as fast to read where it lies, so it takes many more. */
static bool worth_packing(const Product *product) {
    bool compact =
        product->b_row <= PAGE_REALS / 4 && product->k * product->b_row <= 2 * (size_t)PACK_REALS;
    return product->b_row > TILE_COLUMNS && product->m > (compact ? 2 * SOME_ROWS : FEW_ROWS);
}

/* How many rows of B make a piece. */
static size_t max_depth_for(const Product *product, bool packed) {
    if (product->n < TILE_COLUMNS)
        return PACK_REALS / TILE_COLUMNS;
    if (packed) /* with few rows to use it, a piece should still be near when they do */
        return product->m <= SOME_ROWS ? PACKED_DEPTH / 4 : PACKED_DEPTH;
    bool long_rows = product->b_row >= PAGE_REALS / 2 && product->n > TILE_COLUMNS;
    return long_rows ? STREAMED_DEPTH : PACKED_DEPTH;
}

/* Reading B from memory overlaps with the arithmetic of the first strip only, so one strip is best.
 * With fewer registers than AVX-512 has, a tall one is too narrow to gain. */
static bool is_one_tall_strip(const Product *product, size_t max_depth) {
    return VECTOR_BYTES == 64 && max_depth == STREAMED_DEPTH && product->m > TILE_ROWS &&
           product->m <= TALL_ROWS;
}

static void multiply_blocked(const Product *product, real *pack) {
    bool packed = worth_packing(product);
    size_t max_depth = max_depth_for(product, packed);
    size_t depth = product->k <= max_depth
                       ? product->k
                       : round_up(divide_up(product->k, divide_up(product->k, max_depth)), LANES);
    size_t max_width = PACK_REALS / depth / TILE_COLUMNS * TILE_COLUMNS;
    size_t width = round_up(divide_up(product->n, divide_up(product->n, max_width)), TILE_COLUMNS);
    for (size_t j = 0; j < product->n; j += width) {
        for (size_t p = 0; p < product->k; p += depth) {
            Product piece = *product;
            piece.n = smaller(width, product->n - j);
            piece.k = smaller(depth, product->k - p);
            piece.a += p * product->a_step;
            piece.b += p * product->b_row + j;
            piece.c += j;
            piece.accumulate |= p > 0;

            if (packed) {
                pack_b(piece.b, piece.b_row, piece.k, piece.n, pack);
                piece.b = pack;
                piece.b_row = TILE_COLUMNS;
            }
            if (is_one_tall_strip(product, max_depth))
                gemm_tall_strip(&piece);
            else
                multiply_piece(piece, packed ? piece.k * TILE_COLUMNS : TILE_COLUMNS);
        }
    }
}

void gemm_block(const Product *product, Block block, real *pack) {
    if (block.rows.count == 0 || block.columns.count == 0)
        return;
    Product part = *product;
    part.m = block.rows.count;
    part.n = block.columns.count;
    part.a += block.rows.first * part.a_row;
    part.b += block.columns.first;
    part.c += block.rows.first * part.c_row + block.columns.first;
    if (part.n <= FEW_COLUMNS && part.a_step == 1 && part.k >= 4 * (size_t)LANES * part.n &&
        part.m >= 2 * part.n - 1)
        gemm_few_columns(&part, pack);
    else if (part.k * part.b_row <= L1_REALS)
        multiply_piece(part, TILE_COLUMNS);
    else
        multiply_blocked(&part, pack);
}
