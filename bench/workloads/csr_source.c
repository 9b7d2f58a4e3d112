#include "csr_source.h"

#include "io/arrays/sparse.h"
#include "rounding.h"

/* A graph's degrees repeat after this many rows, so its entries can be counted at once. */
enum { PERIOD = 1 << 14, NEIGHBOURS = 7 };

/* The 7-point Laplacian. The grid's lines run on into each other, so it may have any size. */
static void grid_offsets(int rows, int offsets[NEIGHBOURS]) {
    int edge = (int)fmax(2, round(cbrt(rows)));
    memcpy(offsets, (int[]){-edge * edge, -edge, -1, 0, 1, edge, edge * edge},
           NEIGHBOURS * sizeof *offsets);
}

/* A power law: half of the rows have under 6 entries, and one in 10,000 has about 2,000. */
static size_t graph_degree(size_t row, size_t rows) {
    double share = ((double)(row * 7919 % PERIOD) + 0.5) / PERIOD;
    return (size_t)fmin((double)rows, 4 / pow(share, 2.0 / 3));
}

/* Where a row's entries go. Either array may be NULL. */
typedef struct {
    int *columns;
    void *values;
    BeDtype dtype;
    size_t count; /* so far */
} Entries;

static void add_entry(Entries *entries, size_t column, double value) {
    if (entries->columns)
        entries->columns[entries->count] = (int)column;
    if (entries->values)
        set_number(entries->values, entries->dtype, entries->count, value);
    entries->count++;
}

/* The zeros of a dense table are left out. */
static void add_own_row(const BeTable *table, size_t row, Entries *entries) {
    const Sparse *sparse = table->sparse;
    if (sparse) {
        for (size_t k = sparse->row_starts[row]; k < sparse->row_starts[row + 1]; k++)
            add_entry(entries, sparse->entry_columns[k], sparse->entry_values[k]);
        return;
    }
    for (size_t column = 0; column < table->columns; column++) {
        double value = be_number_at(table->values, table->dtype, row * table->columns + column);
        if (value != 0)
            add_entry(entries, column, value);
    }
}

static void add_grid_row(const int *offsets, size_t row, size_t rows, Entries *entries) {
    for (size_t k = 0; k < NEIGHBOURS; k++) {
        size_t column = row + (size_t)offsets[k];
        if (column < rows)
            add_entry(entries, column, column == row ? NEIGHBOURS - 1 : -1);
    }
}

/* Most edges lead to the first few nodes. */
static void add_graph_row(size_t row, size_t rows, Entries *entries) {
    size_t degree = graph_degree(row, rows);
    for (size_t k = 0; k < degree; k++) {
        double place = ((double)k + random_fraction(row, k)) / (double)degree;
        add_entry(entries, k + (size_t)((double)(rows - degree) * place * place),
                  small_whole_number(~row, k));
    }
}

static size_t own_entries_before(const BeTable *table, size_t row) {
    if (table->sparse)
        return table->sparse->row_starts[row];
    Entries entries = {0};
    for (size_t r = 0; r < row; r++)
        add_own_row(table, r, &entries);
    return entries.count;
}

static size_t entries_before(const CsrSource *source, size_t row) {
    size_t rows = (size_t)source->shape.rows, count = 0;
    if (source->table)
        return own_entries_before(source->table, row);
    if (source->kind == MATRIX_GRAPH) {
        for (size_t r = 0; r < row && r < PERIOD; r++)
            count += graph_degree(r, rows) * ((row - 1 - r) / PERIOD + 1);
        return count;
    }
    int offsets[NEIGHBOURS];
    grid_offsets((int)rows, offsets);
    for (size_t k = 0; k < NEIGHBOURS; k++) {
        double last = fmin((double)row, (double)rows - fmax(0, offsets[k]));
        count += (size_t)fmax(0, last - fmax(0, -offsets[k]));
    }
    return count;
}

static const char *check_values(const BeRequest *request, const BeProblem *problem,
                                CsrSource *source) {
    const BeTable *table = source->table;
    const Sparse *sparse = table->sparse;
    source->largest_entry =
        sparse ? max_abs(sparse->entry_values, BE_F64, sparse_entries(sparse))
               : max_abs(table->values, table->dtype, table->rows * table->columns);
    if (!isfinite(source->largest_entry))
        return refuse("%s has a value that is missing or infinite", table->name);
    source->largest_factor = source->vector.table ? largest_of(source->vector) : 4;
    RETURN_IF_FAILED(check_magnitude(request, problem->dtype, source->largest_entry));
    return check_magnitude(request, problem->dtype,
                           (long double)source->largest_entry * source->largest_factor *
                               (long double)table->columns);
}

static const char *take_files(const BeRequest *request, BeProblem *problem, CsrSource *source) {
    const BeTable *table = source->table = request->inputs[0];
    if (request->input_count > 2)
        return refuse_input_count(request, "it", "a matrix, and perhaps a vector");
    if (be_option(request, "matrix", NULL))
        return "--matrix and --input exclude each other";
    RETURN_IF_FAILED(take_size(request, table->rows, problem));
    if (request->input_count == 2) {
        const BeTable *vector = request->inputs[1];
        if (vector->rows * vector->columns != table->columns)
            return refuse("%s must be a vector of %zu numbers, one for each column of %s",
                          vector->name, table->columns, table->name);
        source->vector = all_columns(vector);
        RETURN_IF_FAILED(
            columns_check(source->vector, table->columns, problem->dtype, FINITE_VALUES));
    }
    return check_values(request, problem, source);
}

const char *csr_describe(const BeRequest *request, MatrixKind kind, BeProblem *problem) {
    CsrSource source = {.kind = kind};
    if (request->input_count)
        RETURN_IF_FAILED(take_files(request, problem, &source));
    size_t rows = problem->items, columns = source.table ? source.table->columns : rows;
    if (rows >= INT32_MAX || columns >= INT32_MAX)
        return "its indices have 32 bits, so it must have under 2^31 rows and columns";
    source.shape = (CsrShape){(int)rows, .columns = (int)columns};
    size_t entries = entries_before(&source, rows);
    if (entries == 0 || entries > INT32_MAX - 1024)
        return entries ? "its indices have 32 bits, so it must have under 2^31 entries"
                       : "the matrix is all zeros";
    source.shape.entries = (int)entries;
    be_add_array(problem, BE_IN | BE_MODEL, BE_I32, rows + 1);
    be_add_array(problem, BE_IN | BE_MODEL, BE_I32, entries);
    be_add_array(problem, BE_IN | BE_MODEL, problem->dtype, entries);
    be_add_array(problem, BE_IN, problem->dtype, columns);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, problem->dtype, 1);
    return keep_shape(problem, &source, sizeof source);
}

/* Each stretch of rows finds its own start, so that all can be made at once. */
void csr_generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    const CsrSource *source = problem->shape;
    size_t rows = problem->items, stretches = rows < PARALLEL_ITEMS || source->table ? 1 : 64;
    int offsets[NEIGHBOURS];
    if (buffer == CSR_IN) {
        fill_summands(source->vector, problem->dtype, (size_t)source->shape.columns, seed, data);
        return;
    }
    grid_offsets((int)rows, offsets);
#pragma omp parallel for if (stretches > 1)
    for (size_t stretch = 0; stretch < stretches; stretch++) {
        size_t first = rows * stretch / stretches;
        Entries entries = {buffer == CSR_COLUMNS ? data : NULL, buffer == CSR_VALUES ? data : NULL,
                           problem->dtype, entries_before(source, first)};
        for (size_t row = first; row < rows * (stretch + 1) / stretches; row++) {
            if (buffer == CSR_STARTS)
                ((int *)data)[row] = (int)entries.count;
            if (source->table)
                add_own_row(source->table, row, &entries);
            else if (source->kind == MATRIX_GRAPH)
                add_graph_row(row, rows, &entries);
            else
                add_grid_row(offsets, row, rows, &entries);
        }
    }
    if (buffer == CSR_STARTS)
        ((int *)data)[rows] = source->shape.entries;
}

double csr_diagonal(const CsrSource *source, size_t row) {
    const BeTable *table = source->table;
    const Sparse *sparse = table->sparse;
    if (!sparse)
        return be_number_at(table->values, table->dtype, row * table->columns + row);
    for (size_t k = sparse->row_starts[row]; k < sparse->row_starts[row + 1]; k++)
        if (sparse->entry_columns[k] == row)
            return sparse->entry_values[k];
    return 0;
}

double csr_bytes(const BeProblem *problem) {
    double bytes = 0;
    for (size_t buffer = 0; buffer <= CSR_OUT; buffer++)
        bytes += (double)be_buffer_bytes(problem, buffer);
    return bytes;
}
