/* With one or a few columns, the micro-kernel would leave most lanes idle. Here the vectors run
 * along k instead: each element of C is a dot product of a row of A and a column of B. */
#include "gemm.h"

enum { ROWS_AT_ONCE = 4, DEPTH = 16384 / sizeof(real) };
_Static_assert((size_t)NARROW_COLUMNS *DEPTH <= PACK_REALS, "the columns fit the pack buffer");

SPECIALISED void dot_rows(size_t rows, const Product *piece, size_t row, const real *column,
                          real *c) {
    const real *a = piece->a + row * piece->a_row;
    Vector sums[ROWS_AT_ONCE] = {{0}};
    size_t p = 0;
    for (; p + LANES <= piece->k; p += LANES) {
        UNROLLED for (size_t r = 0; r < rows; r++) {
            sums[r] += load(a + r * piece->a_row + p) * load(column + p);
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++, c += piece->c_row) {
        sums[r] += load_first(a + r * piece->a_row + p, piece->k - p) *
                   load_first(column + p, piece->k - p);
        *c = piece->accumulate ? *c + sum_lanes(sums[r]) : sum_lanes(sums[r]);
    }
}

/* `columns` is B transposed: n rows of DEPTH. */
static void multiply_piece(const Product *piece, const real *columns) {
    size_t i = 0;
    for (; i + ROWS_AT_ONCE <= piece->m; i += ROWS_AT_ONCE)
        for (size_t j = 0; j < piece->n; j++)
            dot_rows(ROWS_AT_ONCE, piece, i, columns + j * DEPTH, piece->c + i * piece->c_row + j);
    for (; i < piece->m; i++)
        for (size_t j = 0; j < piece->n; j++)
            dot_rows(1, piece, i, columns + j * DEPTH, piece->c + i * piece->c_row + j);
}

void gemm_narrow(const Product *product, real *pack) {
    for (size_t first = 0; first < product->k; first += DEPTH) {
        Product piece = *product;
        piece.k = smaller(DEPTH, product->k - first);
        piece.a += first;
        piece.b += first * piece.b_row;
        piece.accumulate |= first > 0;
        bool contiguous = piece.b_row == 1;
        for (size_t j = 0; j < piece.n && !contiguous; j++)
            for (size_t p = 0; p < piece.k; p++)
                pack[j * DEPTH + p] = piece.b[p * piece.b_row + j];
        multiply_piece(&piece, contiguous ? piece.b : pack);
    }
}
