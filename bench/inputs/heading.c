#include "heading.h"

#include "column_names.h"

#include <ctype.h>

/* A first row of 0, 1, 2... may be data by chance, but hardly at these widths. */
enum { COUNTING_BESIDE_INDEX = 3, COUNTING_UNLIKE_ROWS = 4, COUNTING_ALONE = 16 };
enum { FIRST_YEAR = 1800, LAST_YEAR = 2100 };

static const char digits[] = "0123456789";
static const char doubtful[] =
    "this may be part of the heading or a row of data; give --header yes or --header no";
static const char too_few_names[] = "the rows are wider than this. Give --header yes if they start "
                                    "with an index, or start the line with # if it is a title";

static bool is_whole(const char *cell) {
    return *cell && !cell[strspn(cell, "-0123456789")];
}

/* Beyond ASCII, all count as letters but the blocks of UTF-8 that hold signs and wide digits. */
static bool has_letter(const char *cell, size_t bytes) {
    for (const unsigned char *at = (const unsigned char *)cell; bytes-- > 0; at++)
        if (isalpha(*at) || (*at > 0xC2 && *at != 0xE2 && *at != 0xEF))
            return !csv_is_error(cell);
    return false;
}

static bool is_name(const char *cell) {
    return has_letter(cell, strcspn(cell, digits));
}

static bool is_phrase(const Csv *row) {
    return row->filled == 1 && strchr(row->cells[0], ' ');
}

static bool fits(const Csv *row, const Csv *data) {
    return row->filled >= data->filled && (row->filled <= data->width || data->width == 1);
}

bool row_may_be_cut(const Csv *row) {
    bool unsure = !row->given.separator && strchr(", ", row->separator) && !row->quoted_first;
    for (size_t i = 1; i < row->filled && unsure; i++) {
        const char *before = strpbrk(row->cells[i - 1], digits), *after = row->cells[i];
        bool thousands =
            before && *before != '0' && strlen(before) < 4 && strspn(after, digits) == 3;
        bool decimals = row->separator == ',' && row->width == 2 && is_whole(after);
        if (before && is_whole(before) && (thousands || decimals))
            return true;
    }
    return false;
}

typedef struct {
    size_t texts, lettered,
        names;               /* cells of text; those with a letter; with one before any digit */
    size_t numbers, figures; /* figures have digits and no letter, as 5 and <0.1 do */
    bool counts, years;      /* the numbers are 0, 1, 2...; or years */
    bool known;              /* it has the name of an index or of a label */
    bool like_next;          /* as wide, with text above text and numbers above none */
} Census;

static Census census_of(const Heading *heading, const Csv *row) {
    bool last = row + 1 == heading->end;
    Census census = {
        .counts = true, .years = true, .like_next = last || row->width == row[1].width};
    for (size_t i = 0; i < row->filled; i++) {
        const char *cell = row->cells[i];
        double value = 0;
        CellKind kind = csv_peek(row, cell, &value);
        bool lettered = kind == CELL_TEXT && has_letter(cell, strlen(cell));
        census.texts += kind == CELL_TEXT;
        census.lettered += lettered;
        census.names += lettered && is_name(cell);
        census.known |= lettered && (name_is_of_label(cell) || name_is_of_index(cell));
        census.figures += !lettered && strpbrk(cell, digits) && !csv_is_error(cell);
        if (census.like_next && !last && kind != CELL_MISSING)
            census.like_next = (kind == CELL_TEXT) == csv_holds_text(row + 1, i);
        if (kind == CELL_NUMBER) {
            census.counts &= value == (double)census.numbers++ && is_whole(cell);
            census.years &= value >= FIRST_YEAR && value <= LAST_YEAR && is_whole(cell);
        }
    }
    return census;
}

/* What the rows are like from some row on. */
typedef struct {
    bool numbered,
        named;        /* the first column counts from 0 or 1; or is in quotes or text, as in R */
    bool cut, padded; /* each row may hold a number cut in two; one is such as 1,05 */
    size_t cells, wholes;
} Body;

static Body body_from(const Heading *heading, const Csv *row) {
    Body body = {.numbered = true, .named = true, .cut = true};
    for (size_t number = same(row->cells[0], "1"); row < heading->end; row++, number++) {
        body.numbered &= same(row->cells[0], short_text("%zu", number).text);
        body.named &= csv_holds_text(row, 0) ? row->quoted_first || is_name(row->cells[0])
                                             : row->quoted_first && is_whole(row->cells[0]);
        body.cut &= row_may_be_cut(row);
        body.padded |= row->width == 2 &&
                       ((row->cells[1][0] == '0' && row->cells[1][1]) || same(row->cells[0], "-0"));
        for (size_t i = 0; i < row->filled; i++, body.cells++)
            body.wholes += is_whole(row->cells[i]);
    }
    return body;
}

static bool refuse(const Csv *row, const char *why, Error *error) {
    return FAIL(error, EXIT_USAGE, "%s, line %zu: %s", row->path, row->line, why);
}

/* The data starts with a row that is mostly numbers, or that has some and is like the next. */
static const Csv *find_data(const Heading *heading) {
    const Csv *row = heading->first;
    for (; row < heading->end; row++) {
        Census census = census_of(heading, row);
        if (row->filled &&
            (!census.texts || census.numbers > (census.like_next ? 0 : census.texts)))
            break;
    }
    while (row > heading->first && row < heading->end && census_of(heading, row - 1).like_next)
        row--;
    return row;
}

/* Of the lines just above the data, the first that is as wide holds the names. More names or units
 * may follow. Anything else is data, and is refused as such. */
static bool find_names_in_text(Heading *heading, Error *error) {
    const Csv *data = heading->data, *row = data - 1;
    while (row > heading->first && row[-1].next_line == row->line && row[-1].filled)
        row--;
    for (; row < data && !heading->names; row++) {
        Census census = census_of(heading, row);
        bool names = (data->width == 1 ? census.names : census.lettered) > census.figures ||
                     (census.known && census.counts);
        bool title = row + 1 < data && is_name(row->cells[0]) && (!names || is_phrase(row));
        heading->names = fits(row, data) && !title ? row : NULL;
        if (heading->names && !names)
            return refuse(row, doubtful, error);
    }
    for (; row < data && data->width > 1; row++) {
        Census census = census_of(heading, row);
        if (!census.names || census.names < census.lettered || census.figures)
            break;
    }
    heading->data = row;
    bool dashes = same(row->cells[0], "-") && !census_of(heading, row).numbers;
    bool gap = !row->filled && is_phrase(row - 1);
    return !heading->names || !(dashes || gap) || refuse(row, doubtful, error);
}

/* pandas may name columns 0, 1, 2... or by years, and writes a point in every float. */
static bool find_names_in_numbers(Heading *heading, Error *error) {
    const Csv *row = heading->data, *next = row + 1;
    Census census = census_of(heading, row);
    size_t n = census.numbers;
    if (next == heading->end || n == 0 || n + census.names + !*row->cells[0] != row->filled)
        return true;
    Body body = body_from(heading, next);
    bool corner = name_is_of_index(row->cells[0]) || row->width + 1 == next->filled;
    bool index = corner && (body.numbered || body.named);
    bool counts = census.counts && (corner || !same(next->cells[0], short_text("%zu", n).text));
    bool years = census.years && row->filled > 1 && !census_of(heading, next).years;
    if (!counts && !years &&
        !(index && !*row->cells[0] && *next->cells[0] != '1' && next + 1 < heading->end))
        return true;
    bool unlike = !census.like_next || body.wholes < body.cells;
    size_t enough = corner ? COUNTING_BESIDE_INDEX : unlike ? COUNTING_UNLIKE_ROWS : COUNTING_ALONE;
    if (index || census.known || (corner && years) || (counts && n >= enough))
        heading->names = heading->data++;
    bool by_chance = counts && !corner && n < COUNTING_UNLIKE_ROWS && body.wholes > 0;
    return heading->names || by_chance || refuse(row, doubtful, error);
}

/* Only titles are skipped where --header is given, or where there are no numbers to go by. */
static void take_first_row(Heading *heading, HeaderChoice header) {
    const Csv *row = heading->first, *data = heading->data - (heading->data == heading->end);
    while (row < data && !fits(row, data))
        row++;
    row -= header == HEADER_YES && row > heading->first && row == data;
    bool named = row->width > 1 || name_is_of_label(row->cells[0]);
    heading->names = header == HEADER_YES || (header == HEADER_BY_RULE && named) ? row : NULL;
    heading->data = heading->names ? row + 1 : row;
}

/* A narrower row above the data is a title, unless that is wider by an index or by cut numbers. */
static bool check_narrow_row(Heading *heading, const Csv *row, Body body, Error *error) {
    const Csv *data = heading->data;
    bool named = heading->names, words = census_of(heading, row).figures == 0;
    bool heads = named || (words && row->next_line == data->line);
    bool one_short = row->width + 1 == data->filled;
    if (body.cut && (heads || one_short))
        return refuse(data, CUT_NUMBER_ADVICE, error);
    bool index =
        body.named || (body.numbered && (row->width > 1 || (heads && *data->cells[0] == '0')));
    heading->unnamed_index = one_short && (named || (index && words));
    heading->names = heading->unnamed_index ? row : NULL;
    bool title = !heads || is_phrase(row) ||
                 (one_short ? !is_whole(data->cells[0]) : row->width == 1 || row->separator == ' ');
    return heading->names || (title && !named) || refuse(row, too_few_names, error);
}

bool heading_find(Heading *heading, HeaderChoice header, Error *error) {
    heading->data = find_data(heading);
    bool by_rule = header == HEADER_BY_RULE && heading->data < heading->end;
    if (!by_rule)
        take_first_row(heading, header);
    if (heading->data == heading->end)
        return FAIL(error, EXIT_USAGE, "%s has no rows of numbers", heading->first->path);
    if (by_rule && heading->data > heading->first && !find_names_in_text(heading, error))
        return false;
    if (by_rule && !heading->names && !find_names_in_numbers(heading, error))
        return false;
    const Csv *data = heading->data,
              *above = heading->names ? heading->names : data - (data > heading->first);
    Body body = body_from(heading, data);
    if (!heading->names && body.cut && body.padded)
        return refuse(data, CUT_NUMBER_ADVICE, error);
    bool narrow = above->width < data->filled && above->filled && header != HEADER_NO;
    return !narrow || check_narrow_row(heading, above, body, error);
}
