#include "sheet.h"

#include "advice.h"
#include "categories.h"

#include <stdlib.h>
#include <strings.h>

/* The header is looked for among this many rows. */
enum { FIRST_ROWS = 500 };

typedef struct {
    const char *text;
    size_t line, column;
} Cell;

typedef struct {
    Csv *csv, first_rows[FIRST_ROWS];
    const InputChoices *choices;
    ReadSummary *summary;
    Heading heading;
    Outline outline;
    Selection selection;
    Grid grid;
    size_t next_line; /* after the last row */
    TextLabels text_labels;
    size_t numeric_labels;
    TextLabels *categories; /* for each selected column: its cells, if a model has names for them */
    size_t category_columns;
    bool *is_refused; /* for each selected column: whether it has a cell that is refused */
    Cell first_refused;
    size_t total_line; /* the first whose first cell is Total */
} Sheet;

static bool read_first_rows(Sheet *sheet, Error *error) {
    Csv *csv = sheet->csv, *row = sheet->first_rows;
    csv->keeps_quoted_gaps = true;
    for (; row < sheet->first_rows + FIRST_ROWS; row++) {
        if (!csv_next(csv, error))
            return false;
        if (csv->width == 0)
            break;
        *row = *csv;
        csv->cells = NULL; /* the row keeps them */
        csv->room = 0;
    }
    sheet->heading = (Heading){.first = sheet->first_rows, .end = row};
    return row > sheet->first_rows ||
           FAIL(error, EXIT_USAGE, "%s has no rows of numbers", csv->path);
}

static bool check_width(Sheet *sheet, const Csv *row, Error *error) {
    bool too_short = row->width < sheet->outline.used;
    if (!too_short && row->filled <= sheet->outline.width) {
        sheet->outline.used = row->filled > sheet->outline.used ? row->filled : sheet->outline.used;
        return true;
    }
    size_t cells = too_short ? row->width : row->filled;
    bool may_split_number = row_may_split_number(too_short ? sheet->heading.data : row);
    return FAIL(error, EXIT_USAGE, "%s, line %zu: %zu cell%s, where the rows above have %zu%s",
                sheet->csv->path, row->line, cells, cells == 1 ? "" : "s", sheet->outline.used,
                may_split_number ? "; " SPLIT_NUMBER_ADVICE : "");
}

static bool refuse_cell(const Sheet *sheet, Cell cell, Error *error) {
    const char *text = cell.text;
    bool grouped =
        !text[strspn(text, "-0123456789.,' \u00A0\u202F")] && strpbrk(text, ",' \u00A0\u202F");
    error_set(error, EXIT_USAGE, "%s, line %zu, column %zu: '%.40s' is not a number%s",
              sheet->csv->path, cell.line, sheet->selection.places[cell.column] + 1, text,
              grouped ? "; save it without thousands separators" : "");
    bool is_label = cell.column == sheet->selection.label && sheet->choices->takes_labels;
    if (!grouped && !is_label)
        advise_on_columns(&sheet->outline, sheet->choices, &sheet->selection, sheet->is_refused,
                          error);
    if (cell.line == sheet->heading.data->line && !sheet->heading.names)
        APPEND(error->message, "; if the line names the columns, give --header yes");
    return false;
}

/* Reading goes on past text where a number belongs, so that one refusal covers every column. */
static bool add_cell(Sheet *sheet, const Csv *row, size_t column) {
    Grid *grid = &sheet->grid;
    size_t place = sheet->selection.places[column];
    const char *cell = place < row->width ? row->cells[place] : "";
    if (categories_of_column(sheet->choices, &sheet->selection, column))
        return classes_add(&sheet->categories[column], cell, grid->rows);
    double value = 0;
    CellKind kind = csv_number(sheet->csv, cell, &value);
    bool is_label = column == sheet->selection.label && sheet->choices->takes_labels;
    sheet->numeric_labels += is_label && kind == CELL_NUMBER;
    sheet->is_refused[column] |= kind == CELL_MISSING && sheet->choices->refuses_gaps && !is_label;
    if (kind != CELL_TEXT)
        return grid_set(grid, grid->rows, column, value, cell);
    if (is_label && !csv_is_error(cell))
        return classes_add(&sheet->text_labels, cell, grid->rows);
    sheet->is_refused[column] = !is_label;
    if (!sheet->first_refused.text)
        sheet->first_refused = (Cell){cell, row->line, column};
    return true;
}

/* Whether the first column may hold that text as data: as a label, or as a model's category. */
static bool is_known_text(const Sheet *sheet, const char *cell) {
    const Selection *selection = &sheet->selection;
    for (size_t i = 0; i < selection->count; i++) {
        const FeatureNames *feature = categories_of_column(sheet->choices, selection, i);
        if (selection->places[i] == 0)
            return !feature || category_named(feature, cell) != NO_CATEGORY;
    }
    return false;
}

static bool add_row(Sheet *sheet, const Csv *row, Error *error) {
    bool stray = row->width == 1 && (!row->filled || *row->cells[0] == '#');
    if (stray && sheet->heading.data->width > 1)
        return true;
    if (!check_width(sheet, row, error))
        return false;
    sheet->csv->line = row->line;
    if (!sheet->total_line && strcasecmp(row->cells[0], "total") == 0 &&
        !is_known_text(sheet, row->cells[0]))
        sheet->total_line = row->line;
    for (size_t column = 0; column < sheet->grid.columns; column++)
        if (!add_cell(sheet, row, column))
            return FAIL_MEMORY(error);
    ranges_add(&sheet->summary->dropped, sheet->next_line, row->line);
    sheet->next_line = row->next_line;
    sheet->grid.lines[sheet->grid.rows++] = row->line;
    return true;
}

/* Makes room once, for the most rows that the text can hold: a cell takes a byte or more. */
static bool read_rows(Sheet *sheet, Error *error) {
    Csv *csv = sheet->csv;
    size_t lines = 0, by_bytes = strlen(csv->next) / sheet->outline.used;
    for (const char *at = csv->next; *at; at++)
        lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    const Csv *row = sheet->heading.data, *end = sheet->heading.end;
    size_t max_rows = (size_t)(end - row) + (lines < by_bytes ? lines : by_bytes) + 1;
    size_t columns = sheet->selection.count;
    sheet->categories = calloc(columns, sizeof *sheet->categories);
    sheet->is_refused = calloc(columns, sizeof *sheet->is_refused);
    if (!sheet->categories || !sheet->is_refused)
        return FAIL_MEMORY(error);
    sheet->category_columns = columns;
    bool read = grid_start(&sheet->grid, csv->path, max_rows, columns, error);
    for (sheet->next_line = row->line; read && row < end; row++)
        read = add_row(sheet, row, error);
    while (read && (read = csv_next(csv, error)) && csv->width > 0)
        read = add_row(sheet, csv, error);
    if (sheet->first_refused.text)
        return refuse_cell(sheet, sheet->first_refused, error);
    return read && csv_check_decimals(csv, error);
}

static bool number_categories(Sheet *sheet, Error *error) {
    const Selection *selection = &sheet->selection;
    for (size_t i = 0; i < selection->count; i++) {
        CategoryColumn column = {sheet->csv,
                                 categories_of_column(sheet->choices, selection, i),
                                 &sheet->categories[i],
                                 i,
                                 selection->places[i],
                                 selection->by_name};
        if (column.feature && !categories_number(column, &sheet->grid, sheet->summary, error))
            return false;
    }
    return true;
}

static bool finish(Sheet *sheet, BeTable *table, Error *error) {
    Selection *selection = &sheet->selection;
    const TextLabel *text = sheet->text_labels.labels;
    if (text && sheet->numeric_labels)
        return refuse_cell(
            sheet, (Cell){text->text, sheet->grid.lines[text->row], selection->label}, error);
    if (sheet->total_line == sheet->grid.lines[sheet->grid.rows - 1])
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: the last row is named Total; delete it if it sums up the "
                    "others, or else rename it",
                    sheet->csv->path, sheet->total_line);
    table->class_count = classes_number(&sheet->text_labels, &sheet->grid, selection->label,
                                        &sheet->summary->class_names);
    if (!number_categories(sheet, error))
        return false;
    selection_trim(selection, sheet->outline.used);
    grid_trim(&sheet->grid, selection->count);
    read_summary_note_sheet(sheet->summary, sheet->csv, &sheet->heading, sheet->next_line);
    read_summary_note_columns(sheet->summary, &sheet->outline, selection);
    selection_move_to_table(selection, table);
    return grid_finish(&sheet->grid, table, error);
}

static bool find_heading(Sheet *sheet, Error *error) {
    const InputChoices *choices = sheet->choices;
    if (!heading_find(&sheet->heading, choices->header, error))
        return false;
    categories_correct_heading(choices, &sheet->heading);
    bool has_columns = choices->needs_columns || choices->columns || choices->label;
    return has_columns || heading_check_one_number(&sheet->heading, error);
}

bool sheet_read(Csv *csv, const InputChoices *choices, BeTable *table, ReadSummary *summary,
                Error *error) {
    Sheet sheet = {.csv = csv, .choices = choices, .summary = summary};
    bool read = read_first_rows(&sheet, error) && find_heading(&sheet, error) &&
                outline_of_sheet(&sheet.heading, &sheet.outline, error) &&
                selection_make(&sheet.outline, choices, &sheet.selection, error) &&
                read_rows(&sheet, error) && finish(&sheet, table, error);
    for (size_t i = 0; i < FIRST_ROWS; i++)
        free(sheet.first_rows[i].cells);
    for (size_t i = 0; i < sheet.category_columns; i++)
        free(sheet.categories[i].labels);
    free(sheet.categories);
    free(sheet.is_refused);
    free(sheet.outline.names.names);
    free(sheet.selection.places);
    free(sheet.text_labels.labels);
    grid_free(&sheet.grid);
    return read;
}
