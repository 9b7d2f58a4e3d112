#include "heading.h"

#include "column_names.h"

#include <ctype.h>

/* A first row of 0, 1, 2... may be data by chance, but hardly at these widths. */
enum { COUNTING_BESIDE_INDEX = 3, COUNTING_ABOVE_FRACTIONS = 4, COUNTING_ALONE = 16 };

static const char digits[] = "0123456789";
static const char doubtful[] =
    "this may be part of the heading or a row of data; give --header yes or --header no";

static bool refuse_line(const Csv *row, const char *why, Error *error) {
    return FAIL(error, EXIT_USAGE, "%s, line %zu: %s", row->path, row->line, why);
}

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

/* A letter comes before any digit, and it is no amount such as R$5 or USD 5.20. */
static bool is_word(const char *cell) {
    const char *number = cell + strcspn(cell, digits), *rest = number + strspn(number, digits);
    return has_letter(cell, (size_t)(number - cell)) &&
           !(*number && (number[-1] == '$' || (number[-1] == ' ' && strspn(rest, ".,"))));
}

static bool is_phrase(const Csv *row) {
    return row->filled == 1 && strchr(row->cells[0], ' ');
}

static bool fits(const Csv *row, const Csv *data) {
    return row->filled >= data->filled && row->filled <= data->width;
}

/* As wide, and with its text in the same columns. */
static bool is_like(const Csv *row, const Csv *other) {
    bool like = row->width == other->width;
    for (size_t i = 0; i < row->filled && like; i++)
        like = !*row->cells[i] || csv_holds_text(row, i) == csv_holds_text(other, i);
    return like;
}

bool row_may_be_cut(const Csv *row) {
    bool unsure = !row->given.separator && strchr(", ", row->separator) && !row->quoted_first;
    for (size_t i = 1; i < row->filled && unsure; i++) {
        const char *left = strpbrk(row->cells[i - 1], digits), *right = row->cells[i];
        bool thousands = left && *left != '0' && strlen(left) < 4 && strspn(right, digits) == 3;
        bool decimals = row->separator == ',' && row->width == 2 && is_whole(right);
        if (left && is_whole(left) && (thousands || decimals))
            return true;
    }
    return false;
}

/* As 3,14 and 2,5E-03 and 1,234.50 are, with the separator left in. */
static bool may_be_one_number(const Csv *row) {
    const char *left = row->cells[0], *last = row->cells[row->width - 1];
    if (row->given.separator || row->quoted_first || !strchr(", ", row->separator) ||
        row->width < 2 || row->width > 3 || !is_whole(left + (*left == '+')) ||
        !isdigit((unsigned char)*last) || csv_holds_text(row, row->width - 1))
        return false;
    if (row->separator == ',' && row->width == 2 && !row->given.decimal && !strchr(last, '.'))
        return true;
    const char *first = left + strspn(left, "+-"), *middle = row->cells[1];
    return *first != '0' && strlen(first) <= 3 && strspn(last, digits) == 3 &&
           (row->width == 2 || (strspn(middle, digits) == 3 && !middle[3]));
}

/* Rows of only 0 and 1 are flags or one-hot labels. */
bool heading_check_one_number(const Heading *heading, Error *error) {
    bool doubtful_rows = !heading->names, bits = true;
    for (const Csv *row = heading->data; row < heading->end && doubtful_rows; row++) {
        doubtful_rows = may_be_one_number(row);
        for (size_t i = 0; i < row->width; i++)
            bits &= same(row->cells[i], "0") || same(row->cells[i], "1");
    }
    return !doubtful_rows || bits || refuse_line(heading->data, CUT_NUMBER_ADVICE, error);
}

typedef struct {
    size_t numbers, texts;
    size_t lettered, words; /* texts with a letter; with one before any digit */
    size_t figures;         /* cells with a digit and no letter, as 5 and <0.1 */
    bool counts, years;     /* the numbers are 0, 1, 2...; or years */
    bool known;             /* it has the name of an index or of a label */
} Census;

static Census census_of(const Csv *row) {
    Census census = {.counts = true, .years = true};
    for (char **cell = row->cells; cell < row->cells + row->filled; cell++) {
        double value = 0;
        CellKind kind = csv_peek(row, *cell, &value);
        bool lettered = kind == CELL_TEXT && has_letter(*cell, strlen(*cell));
        census.texts += kind == CELL_TEXT;
        census.lettered += lettered;
        census.words += lettered && is_word(*cell);
        census.figures += !lettered && strpbrk(*cell, digits);
        census.known |= lettered && (name_is_of_label(*cell) || name_is_of_index(*cell));
        if (kind == CELL_NUMBER) {
            census.counts &= value == (double)census.numbers++ && is_whole(*cell);
            census.years &= value >= 1800 && value <= 2100 && is_whole(*cell);
        }
    }
    return census;
}

static bool is_words(const Csv *row) {
    Census census = census_of(row);
    return census.words > 0 && census.words == census.lettered && census.figures == 0;
}

typedef struct {
    bool numbered, named; /* the first column counts from 0 or 1; or is words or in quotes */
    bool cut, padded;     /* each row may hold a number cut in two; one is such as 1,05 */
    bool wholes, others;  /* some cells are whole numbers; some are not */
} Rows;

static Rows rows_from(const Heading *heading, const Csv *row) {
    Rows rows = {.numbered = true, .named = true, .cut = true};
    for (size_t number = same(row->cells[0], "1"); row < heading->end; row++, number++) {
        const char *first = row->cells[0], *last = row->cells[row->width - 1];
        rows.numbered &= same(first, short_string("%zu", number).text);
        rows.named &=
            (row->quoted_first && !row->all_quoted) || (csv_holds_text(row, 0) && is_word(first));
        rows.cut &= row_may_be_cut(row);
        rows.padded |= row->width == 2 && ((*last == '0' && last[1]) || same(first, "-0"));
        for (size_t i = 0; i < row->filled; i++)
            *(is_whole(row->cells[i]) ? &rows.wholes : &rows.others) = true;
    }
    return rows;
}

/* Rule 1. The rows start at a line that is mostly numbers, or has some and is like the next. */
static bool starts_rows(const Csv *row, const Csv *end) {
    bool last = row + 1 == end;
    if (!row->filled)
        return last || (row[1].width == 1 && starts_rows(row + 1, end));
    Census census = census_of(row);
    return !census.texts || census.numbers > (last || is_like(row, row + 1) ? 0 : census.texts);
}

/* Rule 2. The header is the last line of words that is as wide, with any such lines right above it.
 * What follows is data. With no such line, the last above the rows must be mostly names. */
static bool find_header_of_text(Heading *heading, Error *error) {
    const Csv *data = heading->data, *below = data;
    while (below > heading->first && (!is_words(below - 1) || is_like(below - 1, data)))
        below--;
    for (const Csv *row = below; row > heading->first && is_words(row - 1); row--) {
        if (row < below && (row[-1].next_line != row->line || is_phrase(row - 1)))
            break;
        heading->names = fits(row - 1, data) ? row - 1 : heading->names;
    }
    if (heading->names) {
        while (!below->filled && below->width < data->width)
            below++;
        heading->data = below;
        bool dashes = below->filled && same(below->cells[below->filled - 1], "-") &&
                      !census_of(below).numbers;
        return !(dashes || (!below->filled && is_phrase(below - 1))) ||
               refuse_line(below, doubtful, error);
    }
    Census last = census_of(data - 1);
    heading->names = fits(data - 1, data) ? data - 1 : NULL;
    bool names = last.lettered > last.figures || (last.known && last.counts);
    const char *unit = data[-1].cells[0] + strspn(data[-1].cells[0], "-.0123456789");
    bool amount = data->width == 1 && strcspn(unit, " ") < 4; /* 5 kg or 5mph, but not 2nd_dose */
    return !heading->names || (names && !amount) || refuse_line(data - 1, doubtful, error);
}

/* Rule 3. pandas may name columns by numbers. A line of them is the header above an index, or if it
 * is a long count from 0. Shorter counts and years are in doubt. */
static bool find_header_of_numbers(Heading *heading, Error *error) {
    const Csv *row = heading->data, *next = row + 1;
    Census census = census_of(row);
    size_t n = census.numbers;
    if (next == heading->end || n == 0 || n + census.words + !*row->cells[0] != row->filled)
        return true;
    Rows rows = rows_from(heading, next);
    bool corner = name_is_of_index(row->cells[0]) || row->width + 1 == next->filled;
    bool index = corner && (rows.numbered || rows.named);
    bool counts = census.counts && (corner || !same(next->cells[0], short_string("%zu", n).text));
    bool years = census.years && row->filled > 1 && !census_of(next).years;
    if (!counts && !years && !(index && *next->cells[0] != '1' && next + 1 < heading->end))
        return true;
    size_t enough = rows.others || census.words ? COUNTING_ABOVE_FRACTIONS : COUNTING_ALONE;
    if (index || census.known || (counts ? n >= (corner ? COUNTING_BESIDE_INDEX : enough) : corner))
        heading->names = heading->data++;
    bool by_chance = counts && !corner && n < COUNTING_ABOVE_FRACTIONS && rows.wholes;
    return heading->names || by_chance || refuse_line(row, doubtful, error);
}

/* Rule 4. A narrower line is a title, unless the rows may be wider by an index or by cut numbers.
 */
static bool check_narrow_line(Heading *heading, const Csv *row, Rows rows, Error *error) {
    const Csv *data = heading->data;
    bool sure = heading->names, one_short = row->width + 1 == data->filled;
    if (!sure && (census_of(row).figures || (row->next_line != data->line && !one_short)))
        return true;
    if (rows.cut)
        return refuse_line(data, CUT_NUMBER_ADVICE, error);
    bool series = row->separator == ',' && *data->cells[0] == '0' && !is_phrase(row);
    bool index = rows.named || (rows.numbered && (row->width > 1 || row->quoted_first || series));
    heading->unnamed_index = one_short && (sure || (index && row->next_line == data->line));
    heading->names = heading->unnamed_index ? row : NULL;
    bool title = row->width == 1 || row->separator == ' ' || !is_whole(data->cells[0]) ||
                 2 * row->width < data->filled;
    return heading->names || (title && !sure) ||
           refuse_line(
               row,
               "the rows are wider than this. Give --header yes if they start with an index, or "
               "--header no if this is a title",
               error);
}

/* With --header, or with no numbers to go by, only narrower lines are skipped. */
static void take_first_line(Heading *heading, HeaderChoice header) {
    const Csv *row = heading->first, *data = heading->data - (heading->data == heading->end);
    while (row < data && !fits(row, data))
        row++;
    bool follows_narrower = row == data && row > heading->first && row[-1].next_line == row->line;
    if (header == HEADER_YES && follows_narrower)
        row--;
    bool named = row->width > 1 || name_is_of_label(row->cells[0]);
    heading->names = header == HEADER_YES || (header == HEADER_BY_RULE && named) ? row : NULL;
    heading->data = heading->names ? row + 1 : row;
}

bool heading_find(Heading *heading, HeaderChoice header, Error *error) {
    const Csv *first = heading->data = heading->first;
    while (heading->data < heading->end && !starts_rows(heading->data, heading->end))
        heading->data++;
    if (header != HEADER_BY_RULE || heading->data == heading->end)
        take_first_line(heading, header);
    else if ((heading->data > first && !find_header_of_text(heading, error)) ||
             (!heading->names && !find_header_of_numbers(heading, error)))
        return false;
    const Csv *data = heading->data;
    if (data == heading->end)
        return FAIL(error, EXIT_USAGE, "%s has no rows of numbers", first->path);
    Rows rows = rows_from(heading, data);
    if (!heading->names && rows.cut && rows.padded)
        return refuse_line(data, CUT_NUMBER_ADVICE, error);
    const Csv *above = heading->names ? heading->names : data - (data > first);
    bool narrow = above->width < data->filled && above->filled && header != HEADER_NO;
    return !narrow || check_narrow_line(heading, above, rows, error);
}
