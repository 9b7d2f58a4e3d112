/* The user's tables, on their way into a workload's buffers. */
#ifndef WORKLOADS_COLUMNS_H
#define WORKLOADS_COLUMNS_H

#include "io/dtype.h"
#include "support/settings.h"

/* Some of a table's columns. Their values are counted row by row, and start again after the last
 * row, so any number of them can be taken. The table is NULL where the data is to be generated. */
typedef struct {
    const BeTable *table;
    size_t first, width;
    size_t skipped; /* a column that is left out, or SIZE_MAX */
} Columns;

Columns all_columns(const BeTable *table);
Columns one_column(const BeTable *table, size_t column);
/* All of them if `column` is past the last, as a table's label_column is when it has none. */
Columns columns_without(const BeTable *table, size_t column);

static inline size_t columns_count(Columns columns) {
    return columns.table->rows * columns.width;
}

/* Value `i`, which is less than that count. */
double columns_value(Columns columns, size_t i);

typedef enum { ANY_VALUES, FINITE_VALUES } Allowed;
/* NULL, or the place of a value among the first `count` that `dtype` cannot hold. A float type may
 * round, but not to infinity, and a narrow one must not lose the digits of every value. */
const char *columns_check(Columns columns, size_t count, BeDtype dtype, Allowed allowed);
/* Copies the first `count` values, which have been checked. */
void columns_copy(Columns columns, size_t count, BeDtype dtype, void *data);
/* "digits.csv, line 7", or "row 7" where the file is not text. It lasts until the next call. */
const char *place_of_row(const BeTable *table, size_t row);
/* As the file has it, from 1. */
static inline size_t place_of_column(const BeTable *table, size_t column) {
    return (table->places ? table->places[column] : column) + 1;
}
/* A cause for `describe` to return: the file and the place of value `i`, then `what`. */
const char *refuse_value(Columns columns, size_t i, const char *what);

/* A workload's `needs_columns`, where its first input is a matrix. */
bool first_is_matrix(const BeTable *tables, size_t input, size_t inputs, const Settings *settings);

#endif
