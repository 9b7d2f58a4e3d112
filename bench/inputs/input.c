#include "input.h"

#include "support/csv.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    Csv csv;
    size_t skipped_columns; /* 1 for an index */
    size_t rows, columns, label_column;
    double *values;
    size_t *lines;
} Reader;

/* Without the empty cells that a delimiter at the end of the line leaves. */
static size_t filled_width(const Csv *csv) {
    size_t width = csv->width;
    while (width > 0 && !*csv->cells[width - 1])
        width--;
    return width;
}

static bool names_an_index(const char *cell) {
    return !*cell || same(cell, "Unnamed: 0") || strcasecmp(cell, "index") == 0;
}

static size_t find_label(const Csv *csv) {
    for (size_t i = 0; i < csv->width; i++)
        if (!strcasecmp(csv->cells[i], "label") || !strcasecmp(csv->cells[i], "target") ||
            !strcasecmp(csv->cells[i], "class"))
            return i;
    return SIZE_MAX;
}

/* Words; or 0, 1, 2 and so on, which is how pandas names columns that have no names. A row that is
 * mostly numbers is data, so a typing error in the first row is reported and not skipped. */
static bool is_heading(const Csv *csv) {
    Csv trial = *csv; /* a heading says nothing about decimal marks */
    size_t width = filled_width(csv), start = names_an_index(csv->cells[0]);
    size_t words = 0, numbers = 0, counted = 0;
    for (size_t i = start; i < width; i++) {
        double value = 0;
        CellKind kind = csv_number(&trial, csv->cells[i], &value);
        words += kind == CELL_TEXT;
        numbers += kind == CELL_NUMBER;
        counted += same(csv->cells[i], short_text("%zu", numbers - 1).text);
    }
    bool pandas = counted == numbers && counted + start >= 4 && words <= 1;
    return words >= numbers || pandas;
}

static bool add_row(Reader *reader, Error *error) {
    Csv *csv = &reader->csv;
    size_t expected = reader->skipped_columns + reader->columns;
    if (csv->width < expected || filled_width(csv) > expected)
        return fail(error, EXIT_USAGE, "%s, line %zu: %zu cells, where the rows above have %zu",
                    csv->path, csv->line, filled_width(csv), expected);
    double *values = memory_grow(reader->values, reader->rows, reader->columns * sizeof *values);
    reader->values = values ? values : reader->values;
    size_t *lines = memory_grow(reader->lines, reader->rows, sizeof *lines);
    reader->lines = lines ? lines : reader->lines;
    if (!values || !lines)
        return fail_memory(error);
    for (size_t i = 0; i < reader->columns; i++) {
        const char *cell = csv->cells[reader->skipped_columns + i];
        if (csv_number(csv, cell, &values[reader->rows * reader->columns + i]) == CELL_TEXT)
            return fail(error, EXIT_USAGE, "%s, line %zu, column %zu: '%.40s' is not a number",
                        csv->path, csv->line, reader->skipped_columns + i + 1, cell);
    }
    lines[reader->rows++] = csv->line;
    return true;
}

static bool read_rows(Reader *reader, Error *error) {
    Csv *csv = &reader->csv;
    size_t heading_width = 0;
    for (bool numbered = false;;) {
        if (!csv_next(csv, error))
            return false;
        if (csv->width == 0)
            return fail(error, EXIT_USAGE, "%s has no rows of numbers", csv->path);
        if (numbered || !is_heading(csv))
            break;
        heading_width = filled_width(csv);
        reader->label_column = find_label(csv);
        reader->skipped_columns = heading_width > 1 && names_an_index(csv->cells[0]);
        numbered = csv->width > 2 && same(csv->cells[reader->skipped_columns], "0");
    }
    size_t width = heading_width > filled_width(csv) && heading_width <= csv->width
                       ? heading_width
                       : filled_width(csv);
    if (width != heading_width)
        reader->skipped_columns = 0;
    reader->columns = width - reader->skipped_columns;
    bool labelled = width == heading_width && reader->label_column < width;
    reader->label_column =
        labelled ? reader->label_column - reader->skipped_columns : reader->columns;
    while (csv->width > 0)
        if (!add_row(reader, error) || !csv_next(csv, error))
            return false;
    return csv_check_decimals(csv, error);
}

bool input_read(const char *path, BeTable *table, Error *error) {
    Reader reader = {0};
    if (!csv_open(&reader.csv, path, error))
        return false;
    bool read = read_rows(&reader, error);
    csv_close(&reader.csv);
    *table = (BeTable){sizeof *table, path,          reader.rows,  reader.columns,
                       BE_F64,        reader.values, reader.lines, reader.label_column};
    if (!read)
        input_free(table);
    return read;
}

void input_free(BeTable *table) {
    free((void *)table->values);
    free((void *)table->lines);
    *table = (BeTable){0};
}
