/* With one or a few columns, the micro-kernel would leave most lanes idle. Here the vectors run
 * along k instead: each element of C is a dot product of a row of A and a column of B. */
#include "gemm.h"

enum { ROWS_AT_ONCE = 4, COLUMNS_AT_ONCE = VECTOR_REGISTERS / 8, DEPTH = 16384 / sizeof(real) };
_Static_assert((size_t)FEW_COLUMNS *DEPTH <= PACK_REALS, "the columns fit the pack buffer");

/* `columns` is B transposed: n rows of DEPTH. */
SPECIALISED void dot_patch(size_t rows, size_t count, const Product *piece, size_t row,
                           size_t column, const real *columns) {
    const real *a = piece->a + row * piece->a_row, *b = columns + column * DEPTH;
    Vector sums[ROWS_AT_ONCE][COLUMNS_AT_ONCE] = {{{0}}};
    size_t p = 0;
    for (; p + LANES <= piece->k; p += LANES) {
        UNROLLED for (size_t r = 0; r < rows; r++) {

            UNROLLED for (size_t j = 0; j < count; j++) {
                sums[r][j] += load(a + r * piece->a_row + p) * load(b + j * DEPTH + p);
            }
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++) {
        UNROLLED for (size_t j = 0; j < count; j++) {
            real *c = piece->c + (row + r) * piece->c_row + column + j;
            real sum = sum_lanes(sums[r][j] + load_first(a + r * piece->a_row + p, piece->k - p) *
                                                  load_first(b + j * DEPTH + p, piece->k - p));
            *c = piece->accumulate ? *c + sum : sum;
        }
    }
}

SPECIALISED void dot_rows(size_t rows, const Product *piece, size_t row, const real *columns) {
    size_t j = 0;
    for (; j + COLUMNS_AT_ONCE <= piece->n; j += COLUMNS_AT_ONCE)
        dot_patch(rows, COLUMNS_AT_ONCE, piece, row, j, columns);
    for (; j < piece->n; j++)
        dot_patch(rows, 1, piece, row, j, columns);
}

static void multiply_piece(const Product *piece, const real *columns) {
    size_t i = 0;
    for (; i + ROWS_AT_ONCE <= piece->m; i += ROWS_AT_ONCE)
        dot_rows(ROWS_AT_ONCE, piece, i, columns);
    for (; i < piece->m; i++)
        dot_rows(1, piece, i, columns);
}

void gemm_few_columns(const Product *product, real *pack) {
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
