#include "grid.h"

#include "source.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const double first_inexact = 0x1p53;

bool grid_start(Grid *grid, const char *path, size_t max_rows, size_t columns, Error *error) {
    if (!check_room(path, (double)max_rows * (double)(columns + 1) * sizeof(double), error))
        return false;
    size_t room = grid->room = max_rows * columns;
    grid->columns = columns;
    grid->values = malloc(room * sizeof *grid->values);
    grid->lines = malloc(max_rows * sizeof *grid->lines);
    return (grid->values && grid->lines) || FAIL_MEMORY(error);
}

void grid_free(Grid *grid) {
    free(grid->values);
    free(grid->lines);
    free(grid->exact);
    *grid = (Grid){0};
}

/* Whether it has no point, decimal comma or exponent. -0 does not count, as only a float can hold
 * it. */
static bool is_integer_literal(double value, const char *text) {
    for (; *text; text++)
        if (*text == '.' || *text == ',' || ((*text | 0x20) == 'e' && text[1]))
            return false;
    return isfinite(value) && (value != 0 || !signbit(value));
}

static bool keep_exactly(Grid *grid, size_t index, double value, const char *text) {
    if (!grid->exact)
        grid->exact = calloc(grid->room, sizeof *grid->exact);
    if (!grid->exact)
        return false;
    errno = 0;
    uint64_t magnitude = strtoull(text + strcspn(text, "0123456789"), NULL, 10);
    grid->beyond_64_bits |= errno == ERANGE || (value < 0 && magnitude > UINT64_C(1) << 63);
    grid->above_i64 |= value > 0 && magnitude > INT64_MAX;
    grid->exact[index] = value < 0 ? -magnitude : magnitude;
    return true;
}

bool grid_set(Grid *grid, size_t row, size_t column, double value, const char *text) {
    size_t index = row * grid->columns + column;
    grid->values[index] = value;
    if (!is_integer_literal(value, text))
        return true;
    grid->integers++;
    grid->negative |= value < 0;
    return fabs(value) < first_inexact || keep_exactly(grid, index, value, text);
}

void grid_trim(Grid *grid, size_t columns) {
    for (size_t row = 0; row < grid->rows && columns < grid->columns; row++) {
        size_t from = row * grid->columns, to = row * columns;
        memmove(grid->values + to, grid->values + from, columns * sizeof *grid->values);
        if (grid->exact)
            memmove(grid->exact + to, grid->exact + from, columns * sizeof *grid->exact);
    }
    grid->columns = columns;
}

static BeDtype grid_dtype(const Grid *grid) {
    size_t count = grid->rows * grid->columns;
    if (grid->integers < count || grid->beyond_64_bits || (grid->negative && grid->above_i64))
        return BE_F64;
    bool fits_i32 = true, fits_u32 = !grid->negative;
    for (size_t i = 0; i < count; i++) {
        fits_i32 &= grid->values[i] >= INT32_MIN && grid->values[i] <= INT32_MAX;
        fits_u32 &= grid->values[i] <= UINT32_MAX;
    }
    return fits_i32 ? BE_I32 : fits_u32 ? BE_U32 : grid->above_i64 ? BE_U64 : BE_I64;
}

/* A missing value forces f64, which must not silently round a column of large integer keys. */
static bool check_exact(const Grid *grid, const char *path, Error *error) {
    size_t gaps = 0, first_gap = 0;
    for (size_t row = 0; row < grid->rows && grid->columns == 1 && grid->exact; row++)
        if (isnan(grid->values[row]) && gaps++ == 0)
            first_gap = row;
    return gaps == 0 || grid->integers + gaps < grid->rows ||
           FAIL(error, EXIT_USAGE,
                "%s, line %zu: a missing value needs f64, which would round the file's whole "
                "numbers beyond 2^53",
                path, grid->lines[first_gap]);
}

bool grid_finish(Grid *grid, BeTable *table, Error *error) {
    if (!check_exact(grid, table->name, error))
        return false;
    BeDtype dtype = grid_dtype(grid);
    size_t count = grid->rows * grid->columns, bytes = be_dtype_bytes(dtype);
    /* In place: no value is written further on than where it was read. */
    for (size_t i = 0; i < count && dtype != BE_F64; i++) {
        double value = grid->values[i];
        uint64_t wide = fabs(value) < first_inexact ? (uint64_t)(int64_t)value : grid->exact[i];
        uint32_t narrow = (uint32_t)wide;
        memcpy((char *)grid->values + i * bytes, bytes == 4 ? (void *)&narrow : &wide, bytes);
    }
    void *shrunk = realloc(grid->values, count * bytes + 1);
    table->values = shrunk ? shrunk : grid->values;
    table->lines = grid->lines;
    table->dtype = dtype;
    table->rows = grid->rows;
    table->columns = grid->columns;
    grid->values = NULL;
    grid->lines = NULL;
    return true;
}
