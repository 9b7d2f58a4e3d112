#include "grid.h"

#include "source.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const double first_inexact = 0x1p53;

bool grid_start(Grid *grid, const char *path, size_t most_rows, size_t room, Error *error) {
    if (!check_room(path, (double)(room * sizeof(double) + most_rows * sizeof(size_t)), error))
        return false;
    grid->room = room;
    grid->values = malloc(room * sizeof *grid->values);
    grid->lines = malloc(most_rows * sizeof *grid->lines);
    return (grid->values && grid->lines) || FAIL_MEMORY(error);
}

void grid_free(Grid *grid) {
    free(grid->values);
    free(grid->lines);
    free(grid->exact);
    *grid = (Grid){0};
}

/* No point, no decimal comma and no exponent. Only a float has a negative zero. */
static bool is_written_whole(double value, const char *text) {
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

bool grid_set(Grid *grid, size_t column, double value, const char *text) {
    size_t index = grid->rows * grid->columns + column;
    grid->values[index] = value;
    if (!is_written_whole(value, text))
        return true;
    grid->wholes++;
    grid->negative |= value < 0;
    return fabs(value) < first_inexact || keep_exactly(grid, index, value, text);
}

void grid_trim(Grid *grid, size_t rows, size_t columns) {
    if (rows == 0 && columns == grid->columns)
        return;
    grid->rows -= rows;
    grid->wholes -= rows * columns;
    for (size_t row = 0; row < grid->rows; row++) {
        size_t from = (row + rows) * grid->columns, to = row * columns;
        memmove(grid->values + to, grid->values + from, columns * sizeof *grid->values);
        if (grid->exact)
            memmove(grid->exact + to, grid->exact + from, columns * sizeof *grid->exact);
        grid->lines[row] = grid->lines[row + rows];
    }
    grid->columns = columns;
}

BeDtype grid_dtype(const Grid *grid) {
    size_t count = grid->rows * grid->columns;
    if (grid->wholes < count || grid->beyond_64_bits || (grid->negative && grid->above_i64))
        return BE_F64;
    bool fits_i32 = true, fits_u32 = !grid->negative;
    for (size_t i = 0; i < count; i++) {
        fits_i32 &= grid->values[i] >= INT32_MIN && grid->values[i] <= INT32_MAX;
        fits_u32 &= grid->values[i] <= UINT32_MAX;
    }
    return fits_i32 ? BE_I32 : fits_u32 ? BE_U32 : grid->above_i64 ? BE_U64 : BE_I64;
}

void grid_finish(Grid *grid, BeTable *table) {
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
}
