#include "sparse.h"

#include "support/macros.h"

#include "io/dtype.h"

#include <stdlib.h>

/* A counting sort by row, which keeps each row's entries in the order given. */
static void group_by_row(Sparse *sparse, const SparseEntry *entries, size_t count) {
    size_t *starts = sparse->row_starts;
    for (size_t i = 0; i < count; i++)
        starts[entries[i].row]++;
    for (size_t row = 0; row < sparse->rows; row++)
        starts[row + 1] += starts[row];
    for (size_t i = count; i-- > 0;) {
        size_t at = --starts[entries[i].row];
        sparse->entry_columns[at] = entries[i].column;
        sparse->entry_values[at] = entries[i].value;
    }
}

static int compare_columns(const void *left, const void *right) {
    const SparseEntry *a = left, *b = right;
    return ORDER(a->column, b->column);
}

/* Most files list their entries by row or by column, and then each row is in order already. */
static void sort_row(Sparse *sparse, size_t first, size_t end, SparseEntry *scratch) {
    size_t at = first + 1;
    while (at < end && sparse->entry_columns[at - 1] <= sparse->entry_columns[at])
        at++;
    if (at >= end)
        return;
    for (at = first; at < end; at++)
        scratch[at - first] =
            (SparseEntry){.column = sparse->entry_columns[at], .value = sparse->entry_values[at]};
    qsort(scratch, end - first, sizeof *scratch, compare_columns);
    for (at = first; at < end; at++) {
        sparse->entry_columns[at] = scratch[at - first].column;
        sparse->entry_values[at] = scratch[at - first].value;
    }
}

static void sort_and_merge(Sparse *sparse, SparseEntry *scratch) {
    size_t kept = 0;
    for (size_t row = 0; row < sparse->rows; row++) {
        size_t first = sparse->row_starts[row], end = sparse->row_starts[row + 1];
        sort_row(sparse, first, end, scratch);
        sparse->row_starts[row] = kept;
        for (size_t at = first; at < end; at++) {
            if (at > first && sparse->entry_columns[at] == sparse->entry_columns[kept - 1]) {
                sparse->entry_values[kept - 1] += sparse->entry_values[at];
            } else {
                sparse->entry_columns[kept] = sparse->entry_columns[at];
                sparse->entry_values[kept++] = sparse->entry_values[at];
            }
        }
    }
    sparse->row_starts[sparse->rows] = kept;
}

bool sparse_gather(Sparse *sparse, SparseEntry *entries, size_t count, Error *error) {
    sparse->row_starts = calloc(sparse->rows + 1, sizeof *sparse->row_starts);
    sparse->entry_columns = calloc(count + 1, sizeof *sparse->entry_columns);
    sparse->entry_values = calloc(count + 1, sizeof *sparse->entry_values);
    if (!sparse->row_starts || !sparse->entry_columns || !sparse->entry_values)
        return FAIL_MEMORY(error);
    group_by_row(sparse, entries, count);
    sort_and_merge(sparse, entries);
    return true;
}

void sparse_scatter(const Sparse *sparse, BeDtype dtype, void *values) {
    for (size_t row = 0; row < sparse->rows; row++)
        for (size_t at = sparse->row_starts[row]; at < sparse->row_starts[row + 1]; at++)
            set_number(values, dtype, row * sparse->columns + sparse->entry_columns[at],
                       sparse->entry_values[at]);
}

void sparse_free(Sparse *sparse) {
    free(sparse->row_starts);
    free(sparse->entry_columns);
    free(sparse->entry_values);
    *sparse = (Sparse){0};
}
