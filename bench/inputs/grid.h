/* Numbers gathered from text, whose type is known only after the last of them. */
#ifndef INPUTS_GRID_H
#define INPUTS_GRID_H

#include "breakeven.h"
#include "support/error.h"

typedef struct {
    size_t rows, columns, room; /* room for that many values */
    double *values;
    size_t *lines;
    uint64_t *exact; /* beside each whole number from 2^53 on; NULL until there is one */
    size_t wholes;   /* how many values were written as whole numbers */
    bool negative, above_i64, beyond_64_bits; /* whether any of those is */
} Grid;

bool grid_start(Grid *grid, const char *path, size_t most_rows, size_t room, Error *error);
void grid_free(Grid *grid);

/* Sets a value in the row after the last. `text` is how it was written. False without memory. */
bool grid_set(Grid *grid, size_t column, double value, const char *text);
/* Drops the first `rows` rows, which hold only whole numbers, and the columns from `columns` on. */
void grid_trim(Grid *grid, size_t rows, size_t columns);

/* The narrowest integer type that holds every value, or else f64. */
BeDtype grid_dtype(const Grid *grid);
/* Hands the values and the lines over to the table. */
void grid_finish(Grid *grid, BeTable *table);

#endif
