/* Numbers gathered from text, whose type is known only after the last of them. */
#ifndef ARRAYS_GRID_H
#define ARRAYS_GRID_H

#include "breakeven.h"
#include "support/error.h"

typedef struct {
    size_t rows, columns, room; /* room for that many values */
    double *values;
    size_t *lines;
    uint64_t *exact; /* beside each whole number from 2^53 on; NULL until there is one */
    size_t integers; /* how many values were written as whole numbers */
    bool negative, above_i64, beyond_64_bits; /* whether any of those is */
} Grid;

bool grid_start(Grid *grid, const char *path, size_t max_rows, size_t columns, Error *error);
void grid_free(Grid *grid);

/* `text` is how the value was written. False without memory. */
bool grid_set(Grid *grid, size_t row, size_t column, double value, const char *text);
/* Drops the columns from `columns` on, which hold no values. */
void grid_trim(Grid *grid, size_t columns);

/* Hands the values and the lines over to the table, in the narrowest integer type that holds them
 * all, or else as f64. */
bool grid_finish(Grid *grid, BeTable *table, Error *error);

#endif
