/* With a few rows or a few columns, each value of the large factor is used too seldom to repay its
 * packing. So it is read where it lies, and widened to f32 in the registers. That holds i8 exactly
 * too, for sums of up to 1,024 products. */
#include "io/halves.h"
#include "narrow.h"

enum {
    ROWS_AT_ONCE = 4,
    VECTORS_AT_ONCE = VECTOR_REGISTERS / 8,
    MAX_ROWS = 2 * ROWS_AT_ONCE,
    MAX_COLUMNS = 8,
    DEPTH = 1024,       /* of the small factor, that is widened at a time */
    STREAMED_DEPTH = 8, /* long rows of B that are read side by side */
};

/* Lanes from `end` on are zero. */
SPECIALISED Vector load_before(BeDtype dtype, const char *from, const char *end) {
    size_t bytes = (size_t)(end - from);
    if (bytes >= LANES * be_dtype_bytes(dtype))
        return load_widened(dtype, from);
    uint16_t rest[LANES] = {0};
    memcpy(rest, from, bytes);
    return load_widened(dtype, (const char *)rest);
}

/* `count` values of the small factor, from (i, j) on and `stride` apart, with zeros up to a whole
 * vector. */
static void widen(Factor factor, size_t i, size_t j, size_t stride, size_t count, float *to) {
    const char *from = address_in(factor, i, j);
    if (stride == 1 && factor.dtype != BE_I8) {
        narrow_converter(factor.dtype, FORM_F32)(to, from, count);
    } else {
        for (size_t p = 0; p < count; p++) {
            float value = (float)be_number_at(from, factor.dtype, p * stride);
            to[p] = factor.dtype == BE_F32 ? be_bf16_value(bf16_from(value)) : value;
        }
    }
    memset(to + count, 0, (round_up(count, LANES) - count) * sizeof *to);
}

/* Writes `count` sums to C, in its type. */
SPECIALISED void write_sums(BeDtype dtype, float *c, Vector sums, size_t count, bool accumulate) {
    Vector old = !accumulate ? (Vector){0} : count == LANES ? load(c) : load_first(c, count);
    Vector total = dtype == BE_I8
                       ? (Vector)((Words)old + (Words) __builtin_convertvector(sums, Integers))
                       : old + sums;
    if (count == LANES)
        store(c, total);
    else
        store_first(c, total, count);
}

/* ---- Few rows: each row of C is a sum of B's rows ---- */

/* Some rows of A, widened, DEPTH apart; and the rows of B and C that go with them. */
typedef struct {
    const float *a;
    const char *b, *b_end;
    float *c;
    size_t b_row_bytes, c_row, depth, columns;
    bool accumulate;
} Pass;

/* A ragged vector's spare lanes read on into B's next row, and are dropped. */
SPECIALISED void add_tile(BeDtype dtype, size_t rows, size_t vectors, bool ragged, const Pass *pass,
                          size_t j) {
    const size_t bytes = be_dtype_bytes(dtype);
    const char *b = pass->b + j * bytes;
    Vector sums[ROWS_AT_ONCE][VECTORS_AT_ONCE] = {{{0}}};
    for (size_t p = 0; p < pass->depth; p++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const char *from = b + p * pass->b_row_bytes + v * LANES * bytes;
            Vector values =
                ragged ? load_before(dtype, from, pass->b_end) : load_widened(dtype, from);
            UNROLLED for (size_t r = 0; r < rows; r++) {
                sums[r][v] += pass->a[r * DEPTH + p] * values;
            }
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            write_sums(dtype, pass->c + r * pass->c_row + j + v * LANES, sums[r][v],
                       ragged ? smaller(LANES, pass->columns - j) : LANES, pass->accumulate);
        }
    }
}

SPECIALISED void add_rows(BeDtype dtype, size_t rows, Pass pass) {
    size_t j = 0;
    for (; j + (size_t)VECTORS_AT_ONCE * LANES <= pass.columns;
         j += (size_t)VECTORS_AT_ONCE * LANES)
        add_tile(dtype, rows, VECTORS_AT_ONCE, false, &pass, j);
    for (; j < pass.columns; j += LANES)
        add_tile(dtype, rows, 1, true, &pass, j);
}

SPECIALISED void multiply_few_rows(BeDtype dtype, const NarrowProduct *product, Block block,
                                   float *a) {
    size_t rows = block.rows.count, b_row_bytes = product->b.row * be_dtype_bytes(dtype);
    size_t max_depth = b_row_bytes >= 1024 ? STREAMED_DEPTH : 8 * STREAMED_DEPTH;
    for (size_t first = 0; first < product->k; first += DEPTH) {
        size_t depth = smaller(DEPTH, product->k - first);
        for (size_t r = 0; r < rows; r++)
            widen(product->a, block.rows.first + r, first, product->a.step, depth, a + r * DEPTH);
        for (size_t p = 0; p < depth; p += max_depth) {
            for (size_t r = 0; r < rows; r += ROWS_AT_ONCE) {
                Pass pass = {.a = a + r * DEPTH + p,
                             .b = address_in(product->b, first + p, block.columns.first),
                             .b_end = address_in(product->b, product->k - 1, product->n),
                             .c = (float *)product->c + (block.rows.first + r) * product->c_row +
                                  block.columns.first,
                             .b_row_bytes = b_row_bytes,
                             .c_row = product->c_row,
                             .depth = smaller(max_depth, depth - p),
                             .columns = block.columns.count,
                             .accumulate = product->accumulate || first + p > 0};
                UNROLLED for (size_t some = 1; some <= ROWS_AT_ONCE; some++) {
                    if (some == smaller(ROWS_AT_ONCE, rows - r))
                        add_rows(dtype, some, pass);
                }
            }
        }
    }
}

/* ---- Few columns: each element of C is a dot product along a row of A ---- */

/* `b` has `columns` of B, widened and DEPTH apart. They go to C from (i, j) on. */
SPECIALISED void dot_patch(BeDtype dtype, size_t rows, size_t columns, const NarrowProduct *product,
                           size_t i, size_t j, Range depth, const float *b) {
    const size_t bytes = be_dtype_bytes(dtype), a_row_bytes = product->a.row * bytes;
    const char *a = address_in(product->a, i, depth.first);
    Vector sums[ROWS_AT_ONCE][VECTORS_AT_ONCE] = {{{0}}};
    size_t whole = depth.count / LANES * LANES;
    /* The ragged end goes first: its call of memcpy would drive live sums out of the registers. */
    if (whole < depth.count) {
        UNROLLED for (size_t r = 0; r < rows; r++) {
            const char *row = a + r * a_row_bytes;
            Vector rest = load_before(dtype, row + whole * bytes, row + depth.count * bytes);
            UNROLLED for (size_t v = 0; v < columns; v++) {
                sums[r][v] = rest * load(b + v * DEPTH + whole);
            }
        }
    }
    for (size_t p = 0; p < whole; p += LANES) {
        UNROLLED for (size_t r = 0; r < rows; r++) {
            Vector values = load_widened(dtype, a + r * a_row_bytes + p * bytes);
            UNROLLED for (size_t v = 0; v < columns; v++) {
                sums[r][v] += values * load(b + v * DEPTH + p);
            }
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++) {
        Vector totals = {0};
        UNROLLED for (size_t v = 0; v < columns; v++) {
            totals[v] = sum_lanes(sums[r][v]);
        }
        write_sums(dtype, (float *)product->c + (i + r) * product->c_row + j, totals, columns,
                   product->accumulate || depth.first > 0);
    }
}

SPECIALISED void dot_rows(BeDtype dtype, size_t rows, const NarrowProduct *product, size_t i,
                          Range columns, Range depth, const float *b) {
    size_t j = 0;
    for (; j + VECTORS_AT_ONCE <= columns.count; j += VECTORS_AT_ONCE)
        dot_patch(dtype, rows, VECTORS_AT_ONCE, product, i, columns.first + j, depth,
                  b + j * DEPTH);
    for (; j < columns.count; j++)
        dot_patch(dtype, rows, 1, product, i, columns.first + j, depth, b + j * DEPTH);
}

/* As much of B is widened as the pack holds, so that a row of A is read from end to end. */
SPECIALISED void multiply_few_columns(BeDtype dtype, const NarrowProduct *product, Block block,
                                      float *pack) {
    const size_t piece = block.columns.count * DEPTH,
                 max_depth = (size_t)DEPTH * (PACK_REALS / DEPTH / MAX_COLUMNS);
    for (size_t first = 0; first < product->k; first += max_depth) {
        size_t end = smaller(first + max_depth, product->k);
        for (size_t p = first; p < end; p += DEPTH)
            for (size_t j = 0; j < block.columns.count; j++)
                widen(product->b, p, block.columns.first + j, product->b.row,
                      smaller(DEPTH, end - p), pack + (p - first) / DEPTH * piece + j * DEPTH);
        for (size_t i = block.rows.first, left = block.rows.count; left > 0;) {
            size_t rows = left >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
            for (size_t p = first; p < end; p += DEPTH) {
                Range depth = {p, smaller(DEPTH, end - p)};
                const float *b = pack + (p - first) / DEPTH * piece;
                if (rows == ROWS_AT_ONCE)
                    dot_rows(dtype, ROWS_AT_ONCE, product, i, block.columns, depth, b);
                else
                    dot_rows(dtype, 1, product, i, block.columns, depth, b);
            }
            i += rows;
            left -= rows;
        }
    }
}

SPECIALISED bool multiply_thin(BeDtype dtype, const NarrowProduct *product, Block block,
                               float *pack) {
    size_t columns = block.columns.count;
    if (columns <= MAX_COLUMNS && product->a.dtype == dtype && product->a.step == 1 &&
        product->k >= 4 * columns * LANES)
        multiply_few_columns(dtype, product, block, pack);
    else if (block.rows.count <= MAX_ROWS)
        multiply_few_rows(dtype, product, block, pack);
    else
        return false;
    return true;
}

bool narrow_thin_block(const NarrowProduct *product, Block block, void *pack) {
    switch (product->b.dtype) {
    case BE_BF16:
        return multiply_thin(BE_BF16, product, block, pack);
    case BE_F16:
        return multiply_thin(BE_F16, product, block, pack);
    case BE_I8:
        return multiply_thin(BE_I8, product, block, pack);
    default:
        return false;
    }
}
