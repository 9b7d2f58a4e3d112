#include "categories.h"

#include <math.h>
#include <strings.h>

enum { SHOWN_NAMES = 4 };

const FeatureNames *categories_of_column(const InputChoices *choices, const Selection *selection,
                                         size_t column) {
    size_t feature = column - (column > selection->label);
    return column != selection->label && feature < choices->feature_count &&
                   choices->features[feature].category_count
               ? &choices->features[feature]
               : NULL;
}

static bool names_feature(const InputChoices *choices, const Csv *row) {
    for (size_t f = 0; f < choices->feature_count; f++)
        for (size_t i = 0; i < row->filled && choices->features[f].category_count; i++)
            if (same(row->cells[i], choices->features[f].name))
                return true;
    return false;
}

static bool names_category(const InputChoices *choices, const Csv *row) {
    for (size_t f = 0; f < choices->feature_count; f++)
        for (size_t i = 0; i < row->filled && choices->features[f].category_count; i++)
            if (category_named(&choices->features[f], row->cells[i]) != NO_CATEGORY &&
                csv_holds_text(row, i))
                return true;
    return false;
}

static bool has_only_categories(const InputChoices *choices) {
    size_t f = 0;
    while (f < choices->feature_count && choices->features[f].category_count)
        f++;
    return f == choices->feature_count;
}

void categories_correct_heading(const InputChoices *choices, Heading *heading) {
    const Csv *data = heading->data, *names = NULL;
    for (const Csv *row = heading->first; row <= data && choices->header == HEADER_BY_RULE; row++) {
        if (row->width != data->width)
            continue;
        if (!names && row + 1 < heading->end && names_feature(choices, row)) {
            heading->names = names = row;
            heading->data += row == data;
        } else if (names_category(choices, row) || (names && has_only_categories(choices))) {
            heading->data = row;
            heading->names = heading->names && heading->names < row ? heading->names : NULL;
            return;
        }
    }
}

/* The cell as it stands, or else as the number that it is: 10.0 is the category 10. */
static int64_t code_by_name(CategoryColumn column, const char *cell) {
    double value = 0;
    int64_t code = *cell ? category_named(column.feature, cell) : NO_CATEGORY;
    return code == NO_CATEGORY && csv_peek(column.csv, cell, &value) == CELL_NUMBER
               ? category_named(column.feature, category_name_of(value).text)
               : code;
}

/* A column of numbers may hold the categories' names or their codes. Whichever explains more cells
 * is taken. On a tie, a table headed with the features' names holds names, as a data frame does. */
static bool holds_names(CategoryColumn column) {
    size_t names = 0, codes = 0;
    for (size_t row = 0; row < column.cells->count; row++) {
        const char *cell = column.cells->labels[row].text;
        double value = 0;
        CellKind kind = csv_peek(column.csv, cell, &value);
        if (kind == CELL_TEXT)
            return true;
        names += kind == CELL_NUMBER && code_by_name(column, cell) != NO_CATEGORY;
        codes +=
            value >= 0 && value < (double)column.feature->category_count && value == floor(value);
    }
    return names > codes || (names == codes && (column.by_name || codes == 0));
}

/* A name that differs from a known one only in case, or that is not ASCII, is probably a known name
 * that was saved another way. */
static bool is_new_name(const FeatureNames *feature, const char *cell) {
    for (const char *at = cell; *at; at++)
        if (*at < ' ' || *at > '~')
            return false;
    for (size_t i = 0; i < feature->category_count; i++)
        if (strcasecmp(cell, feature->categories[i].name) == 0)
            return false;
    return !csv_is_error(cell);
}

static bool refuse_name(CategoryColumn column, size_t line, const char *cell, int64_t code,
                        Error *error) {
    const FeatureNames *feature = column.feature;
    error_set(error, EXIT_USAGE,
              "%s, line %zu, column %zu: '%.40s' is %s of the model's "
              "categories for %.40s: ",
              column.csv->path, line, column.place + 1, cell,
              code == NO_CATEGORY ? "none" : "several", feature->name);
    for (size_t i = 0; i < feature->category_count && i <= SHOWN_NAMES; i++)
        APPEND(error->message, "%s%.40s", i ? ", " : "",
               i < SHOWN_NAMES ? feature->categories[i].name : "...");
    APPEND(error->message, ". An empty cell counts as missing");
    return false;
}

bool categories_number(CategoryColumn column, Grid *grid, ReadSummary *summary, Error *error) {
    bool named = holds_names(column);
    ranges_add(named ? &summary->named : &summary->coded, column.place + 1, column.place + 2);
    for (size_t row = 0; row < column.cells->count; row++) {
        const char *cell = column.cells->labels[row].text;
        double value = 0;
        bool missing = csv_peek(column.csv, cell, &value) == CELL_MISSING;
        int64_t code = named ? code_by_name(column, cell) : NO_CATEGORY;
        bool unknown = named && code == NO_CATEGORY && !missing;
        if (code == SEVERAL_CATEGORIES || (unknown && (!column.feature->unknown_is_missing ||
                                                       !is_new_name(column.feature, cell))))
            return refuse_name(column, grid->lines[row], cell, code, error);
        summary->unknown_names += unknown;
        value = code >= 0 ? (double)code : named ? NAN : value;
        if (!grid_set(grid, row, column.column, value, named ? "" : cell))
            return FAIL_MEMORY(error);
    }
    return true;
}
