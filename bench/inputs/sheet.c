#include "sheet.h"

#include "grid.h"
#include "heading.h"

#include <ctype.h>
#include <math.h>

/* A first row of 0, 1, 2... may be data by chance, but hardly at these widths. */
enum { COUNTING_ABOVE_FRACTIONS = 4, COUNTING_ABOVE_ANYTHING = 16 };

typedef struct {
    Csv *csv;
    Heading heading;
    Grid grid;
    /* The columns that have a name or a value. The grid may have more: delimiters at the ends of
     * the first lines may stand for missing values or for nothing. */
    size_t used;
    bool starts_counting; /* with a row of 0, 1, 2... that has no names above it */
    size_t pairs;         /* rows such as 1,5 that may be one number */
    size_t padded_line;   /* the first of those such as 1,05 */
} Sheet;

static const char decimal_advice[] =
    "Make the first line sep=; if the commas are decimal marks, or sep=, if they part columns";

static bool may_be_one_number(const Csv *csv) {
    if (csv->delimiter != ',' || csv->delimiter_declared || csv->width != 2)
        return false;
    const char *whole = csv->cells[0], *fraction = csv->cells[1];
    return *whole && !whole[strspn(whole, "-0123456789")] && isdigit((unsigned char)*fraction) &&
           !strpbrk(fraction, ".,");
}

static void note_pair(Sheet *sheet) {
    const Csv *csv = sheet->csv;
    if (!may_be_one_number(csv))
        return;
    sheet->pairs++;
    bool padded = (csv->cells[1][0] == '0' && csv->cells[1][1]) || same(csv->cells[0], "-0");
    if (padded && !sheet->padded_line)
        sheet->padded_line = csv->line;
}

static bool check_width(Sheet *sheet, Error *error) {
    const Csv *csv = sheet->csv;
    size_t index = sheet->heading.index_columns, filled = csv_filled_width(csv);
    bool too_short = csv->width < index + sheet->used;
    if (too_short || filled > index + sheet->grid.columns) {
        bool pairs = too_short ? sheet->pairs == sheet->grid.rows : may_be_one_number(csv);
        size_t cells = too_short ? csv->width : filled;
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: %zu cell%s, where the rows above have %zu%s%s", csv->path,
                    csv->line, cells, cells == 1 ? "" : "s", index + sheet->used, pairs ? ". " : "",
                    pairs ? decimal_advice : "");
    }
    sheet->used = filled > index + sheet->used ? filled - index : sheet->used;
    if (csv->width < index + sheet->grid.columns)
        grid_trim(&sheet->grid, 0, sheet->used);
    return true;
}

static bool refuse_cell(const Csv *csv, size_t place, Error *error) {
    const char *cell = csv->cells[place];
    bool grouped = !cell[strspn(cell, "-0123456789.,' ")] && strpbrk(cell, ",' ");
    return FAIL(error, EXIT_USAGE, "%s, line %zu, column %zu: '%.40s' is not a number%s", csv->path,
                csv->line, place + 1, cell,
                grouped ? "; save it without thousands separators" : "");
}

static bool add_row(Sheet *sheet, Error *error) {
    Csv *csv = sheet->csv;
    Grid *grid = &sheet->grid;
    if (!check_width(sheet, error))
        return false;
    if (sheet->heading.index_counts && !same(csv->cells[0], short_text("%zu", grid->rows + 1).text))
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: there is one name too few, and the first column does not count "
                    "the rows. Name every column, or leave an index's name empty",
                    csv->path, sheet->heading.line);
    for (size_t i = 0; i < grid->columns; i++) {
        size_t place = sheet->heading.index_columns + i;
        double value = 0;
        if (csv_number(csv, csv->cells[place], &value) == CELL_TEXT)
            return refuse_cell(csv, place, error);
        if (!grid_set(grid, i, value, csv->cells[place]))
            return FAIL_MEMORY(error);
    }
    note_pair(sheet);
    grid->lines[grid->rows++] = csv->line;
    return true;
}

/* Makes room once, for the most that the rest of the text can hold: a cell takes a byte or more. */
static bool start_grid(Sheet *sheet, Error *error) {
    const Csv *csv = sheet->csv;
    Grid *grid = &sheet->grid;
    grid->columns = csv->width - sheet->heading.index_columns;
    sheet->csv->one_column = csv->width == 1;
    size_t empty = csv->width == 1 ? sheet->heading.empty_cells : 0, rows = empty + 2, bytes = 0;
    for (const char *at = csv->next; *at; at++, bytes++)
        rows += *at == '\n' || (*at == '\r' && at[1] != '\n');
    size_t by_rows = rows * grid->columns, by_bytes = empty + grid->columns + bytes + 1;
    if (!grid_start(grid, csv->path, rows, by_rows < by_bytes ? by_rows : by_bytes, error))
        return false;
    for (; grid->rows < empty; grid->rows++) {
        grid->values[grid->rows] = NAN;
        grid->lines[grid->rows] = sheet->heading.empty_line + grid->rows;
    }
    return true;
}

/* pandas writes a point in every float, so 0, 1, 2... above nothing but floats is likely to be its
 * names for the columns. Above whole numbers it is likely to be data. */
static bool settle_counting_row(Sheet *sheet, Error *error) {
    Grid *grid = &sheet->grid;
    size_t width = grid->columns;
    if (!sheet->starts_counting || grid->rows < 2 || grid->values[width] == (double)width)
        return true;
    bool only_fractions = grid->wholes == width;
    if (width >= (only_fractions ? COUNTING_ABOVE_FRACTIONS : COUNTING_ABOVE_ANYTHING) ||
        (width >= COUNTING_ABOVE_FRACTIONS && grid->wholes < grid->rows * width)) {
        grid_trim(grid, 1, width);
        return true;
    }
    return (!only_fractions && width < COUNTING_ABOVE_FRACTIONS) ||
           refuse_doubtful_heading(sheet->csv, grid->lines[0], error);
}

static bool check_meaning(const Sheet *sheet, Error *error) {
    const Grid *grid = &sheet->grid;
    const char *path = sheet->csv->path;
    if (sheet->pairs == grid->rows && !sheet->heading.named_columns &&
        (sheet->padded_line || sheet->heading.width == 1))
        return FAIL(error, EXIT_USAGE, "%s, line %zu: this may be one number or two. %s", path,
                    sheet->padded_line ? sheet->padded_line : grid->lines[0], decimal_advice);
    if (grid->columns > 1 || !grid->exact || grid_dtype(grid) != BE_F64)
        return true;
    size_t gaps = 0, first_gap = 0;
    for (size_t row = 0; row < grid->rows; row++)
        if (isnan(grid->values[row]) && gaps++ == 0)
            first_gap = row;
    return gaps == 0 || grid->wholes + gaps < grid->rows ||
           FAIL(error, EXIT_USAGE,
                "%s, line %zu: a missing value needs f64, which would round the file's whole "
                "numbers beyond 2^53",
                path, grid->lines[first_gap]);
}

static bool read_rows(Sheet *sheet, Error *error) {
    Csv *csv = sheet->csv;
    csv->one_column = true; /* until the first row of numbers shows otherwise */
    if (!heading_read(csv, &sheet->heading, error) || !start_grid(sheet, error))
        return false;
    sheet->used = sheet->heading.named_columns;
    size_t first_width = csv_filled_width(csv);
    sheet->starts_counting = !sheet->used && sheet->grid.rows == 0 && row_counts_up(csv);
    while (csv->width > 0)
        if (!add_row(sheet, error) || !csv_next(csv, error))
            return false;
    grid_trim(&sheet->grid, 0, sheet->used);
    sheet->starts_counting &= first_width == sheet->used;
    return csv_check_decimals(csv, error) && check_meaning(sheet, error) &&
           settle_counting_row(sheet, error);
}

bool sheet_read(Csv *csv, BeTable *table, Error *error) {
    Sheet sheet = {.csv = csv};
    bool read = read_rows(&sheet, error);
    if (read) {
        grid_finish(&sheet.grid, table);
        size_t label = sheet.heading.label_column;
        table->label_column = label < table->columns ? label : table->columns;
    }
    grid_free(&sheet.grid);
    return read;
}
