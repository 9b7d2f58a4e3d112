#include "heading.h"

#include <ctype.h>
#include <stdint.h>
#include <strings.h>

/* What the cells of a row are. A mistyped number is text such as 12% or 1.2.3 or #REF!. */
typedef struct {
    size_t words, mistyped, numbers;
    size_t counted; /* the numbers that are 0, 1, 2 and so on */
} Census;

static bool is_mistyped(const char *cell) {
    bool wide_digit = strncmp(cell, "０", 3) >= 0 && strncmp(cell, "９", 3) <= 0;
    if (wide_digit || csv_starts_with_error(cell))
        return true;
    size_t letters = 0;
    for (const char *at = cell; *at; at++)
        letters += isalpha((unsigned char)*at) || (unsigned char)*at >= 0xC0;
    return isdigit((unsigned char)cell[strspn(cell, "+-.$('")]) && letters <= 1;
}

static Census census_of(const Csv *csv, size_t first) {
    Csv apart = *csv; /* a heading says nothing about decimal marks */
    Census census = {0};
    for (size_t i = first; i < csv->width; i++) {
        double value = 0;
        CellKind kind = csv_number(&apart, csv->cells[i], &value);
        census.words += kind == CELL_TEXT;
        census.mistyped += kind == CELL_TEXT && is_mistyped(csv->cells[i]);
        census.numbers += kind == CELL_NUMBER;
        census.counted +=
            kind == CELL_NUMBER && same(csv->cells[i], short_text("%zu", census.numbers - 1).text);
    }
    return census;
}

bool row_counts_up(const Csv *csv) {
    return csv_filled_width(csv) > 0 && census_of(csv, 0).counted == csv_filled_width(csv);
}

/* As pandas and R head an index, and then as they head it after reading such a file. */
static size_t count_index_columns(const Csv *csv) {
    size_t count = 0;
    for (size_t width = csv_filled_width(csv); count + 1 < width; count++) {
        const char *cell = csv->cells[count];
        if (*cell && strncmp(cell, "Unnamed: 0", 10) != 0 && strcasecmp(cell, "index") != 0 &&
            !same(cell, "...1"))
            break;
    }
    return count;
}

static size_t find_label(const Csv *csv, size_t first) {
    for (size_t i = first; i < csv->width; i++)
        if (!strcasecmp(csv->cells[i], "label") || !strcasecmp(csv->cells[i], "target") ||
            !strcasecmp(csv->cells[i], "class"))
            return i - first;
    return SIZE_MAX;
}

typedef enum { DATA, NAMES, NAMES_OR_MISTAKE, NAMES_OR_GAP } RowKind;

/* A row that is mostly numbers is data, and so is one with any below the columns' names. Thus a
 * typing error in the first row is reported, and not skipped. */
static RowKind kind_of_row(const Csv *csv, const Heading *above) {
    size_t index = count_index_columns(csv), width = csv_filled_width(csv);
    Census census = census_of(csv, index);
    bool named = above->width == width || (above->width + 1 == width && above->width > 1);
    bool counts = census.counted + census.words == width - index && !census.mistyped;
    bool some_named = find_label(csv, index) != SIZE_MAX || (census.words && census.counted >= 4) ||
                      (index > 0 && *csv->cells[index - 1]);
    if (counts && some_named && !named)
        return NAMES;
    if (counts && index == 1 && !census.words && !named)
        return census.counted >= 3 ? NAMES : NAMES_OR_GAP;
    bool row_name = above->width + 1 == width && csv->starts_quoted;
    if (census.words == 0 || census.words < census.numbers ||
        (census.numbers > 0 && (named || row_name)))
        return DATA;
    return census.numbers + 2 * census.mistyped < census.words ? NAMES : NAMES_OR_MISTAKE;
}

bool refuse_doubtful_heading(const Csv *csv, size_t line, Error *error) {
    return FAIL(error, EXIT_USAGE,
                "%s, line %zu: this may be the columns' names or a row of data. If it is names, "
                "delete it; if it is data, put a row of names above it",
                csv->path, line);
}

/* R's write.table gives the column of row names no heading at all. */
static bool has_row_names(const Csv *csv, Heading *heading) {
    if (heading->width == 0 || heading->width + 1 != csv->width || heading->index_columns ||
        !*csv->cells[heading->width])
        return false;
    if (census_of(csv, 0).words > census_of(csv, 1).words)
        return !is_mistyped(csv->cells[0]);
    heading->index_counts = same(csv->cells[0], "1") && (heading->width > 1 || csv->starts_quoted);
    return heading->index_counts;
}

/* Whether what follows the heading may belong to it, and not be missing values: dashes for the
 * columns' units, or "" for a blank line below a title. Returns its line, or 0. */
static size_t doubtful_gap(const Csv *csv, const Heading *heading) {
    if (csv->width == 1 && heading->width > 1 && heading->empty_cells)
        return heading->empty_line;
    Census census = census_of(csv, 0);
    for (size_t i = 0; i < csv->width && heading->width && !census.numbers && !census.words; i++)
        if (same(csv->cells[i], "-"))
            return csv->line;
    return 0;
}

/* The last row above the numbers names their columns only if it is as wide as they are. */
static bool fit_to_data(const Csv *csv, Heading *heading, RowKind last, Error *error) {
    bool fits = heading->width >= csv_filled_width(csv) && heading->width <= csv->width;
    if (fits && last == NAMES_OR_MISTAKE)
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: this is neither a row of numbers nor clearly the columns' "
                    "names. Correct it or delete it",
                    csv->path, heading->line);
    if (doubtful_gap(csv, heading))
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: this may be part of the heading or a row of missing values. "
                    "Delete it, or write NA in its cells",
                    csv->path, doubtful_gap(csv, heading));
    if (last == NAMES_OR_GAP && !(fits && same(csv->cells[0], "0")))
        return refuse_doubtful_heading(csv, heading->line, error);
    if (fits) {
        heading->named_columns = heading->width - heading->index_columns;
    } else if (has_row_names(csv, heading)) {
        heading->index_columns = 1;
        heading->named_columns = heading->width;
    } else {
        heading->index_columns = 0;
        heading->label_column = SIZE_MAX;
    }
    return true;
}

bool heading_read(Csv *csv, Heading *heading, Error *error) {
    *heading = (Heading){.label_column = SIZE_MAX};
    for (RowKind last = DATA; csv_next(csv, error);) {
        if (csv->width == 0)
            return FAIL(error, EXIT_USAGE, "%s has no rows of numbers", csv->path);
        if (csv_filled_width(csv) == 0) {
            heading->empty_line = heading->empty_cells++ ? heading->empty_line : csv->line;
            continue;
        }
        RowKind kind = kind_of_row(csv, heading);
        if (kind == DATA)
            return fit_to_data(csv, heading, last, error);
        size_t index = count_index_columns(csv);
        *heading = (Heading){.line = csv->line,
                             .width = csv_filled_width(csv),
                             .index_columns = index,
                             .label_column = find_label(csv, index)};
        last = kind;
    }
    return false;
}
