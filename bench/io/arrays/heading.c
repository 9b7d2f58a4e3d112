#include "heading.h"

#include "column_names.h"

#include <ctype.h>

/* A first row of 0, 1, 2... may be data by chance, but hardly at these widths. */
enum { COUNTING_BESIDE_INDEX = 3, COUNTING_ABOVE_FRACTIONS = 4, COUNTING_ALONE = 16 };

static const char digits[] = "0123456789";
static const char ambiguous[] =
    "this may be part of the heading or a row of data; give --header yes or --header no";

static bool refuse_line(const Csv *row, const char *why, Error *error) {
    return FAIL(error, EXIT_USAGE, "%s, line %zu: %s", row->path, row->line, why);
}

static bool is_integer(const char *cell) {
    return *cell && !cell[strspn(cell, "-0123456789")];
}

/* Any character beyond ASCII counts as a letter, except those whose UTF-8 starts with C2, E2 or EF,
 * which are symbols and full-width digits. */
static bool has_letter(const char *cell, size_t bytes) {
    for (const unsigned char *at = (const unsigned char *)cell; bytes-- > 0; at++)
        if (isalpha(*at) || (*at > 0xC2 && *at != 0xE2 && *at != 0xEF))
            return !csv_is_error(cell);
    return false;
}

/* A letter comes before any digit. Amounts such as R$5 and USD 5.20 are not words. */
static bool is_word(const char *cell) {
    const char *number = cell + strcspn(cell, digits), *rest = number + strspn(number, digits);
    return has_letter(cell, (size_t)(number - cell)) &&
           !(*number && (number[-1] == '$' || (number[-1] == ' ' && strspn(rest, ".,"))));
}

static bool is_title(const Csv *row) {
    return row->filled == 1 && strchr(row->cells[0], ' ');
}

static bool has_width_of(const Csv *row, const Csv *data) {
    return row->filled >= data->filled && row->filled <= data->width;
}

/* As wide, and with its text in the same columns. */
static bool has_same_layout(const Csv *row, const Csv *other) {
    bool like = row->width == other->width;
    for (size_t i = 0; i < row->filled && like; i++)
        like = !*row->cells[i] || csv_holds_text(row, i) == csv_holds_text(other, i);
    return like;
}

bool row_may_split_number(const Csv *row) {
    bool unsure = !row->given.separator && strchr(", ", row->separator) && !row->quoted_first;
    for (size_t i = 1; i < row->filled && unsure; i++) {
        const char *left = strpbrk(row->cells[i - 1], digits), *right = row->cells[i];
        bool thousands = left && *left != '0' && strlen(left) < 4 && strspn(right, digits) == 3;
        bool decimals = row->separator == ',' && row->width == 2 && is_integer(right);
        if (left && is_integer(left) && (thousands || decimals))
            return true;
    }
    return false;
}

/* Whether the whole line may be one number, such as 3,14 or 2,5E-03 or 1,234.50. */
static bool may_be_one_number(const Csv *row) {
    const char *left = row->cells[0], *last = row->cells[row->width - 1];
    if (row->given.separator || row->quoted_first || !strchr(", ", row->separator) ||
        row->width < 2 || row->width > 3 || !is_integer(left + (*left == '+')) ||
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
    bool is_ambiguous = !heading->names, bits = true;
    for (const Csv *row = heading->data; row < heading->end && is_ambiguous; row++) {
        is_ambiguous = may_be_one_number(row);
        for (size_t i = 0; i < row->width; i++)
            bits &= same(row->cells[i], "0") || same(row->cells[i], "1");
    }
    return !is_ambiguous || bits || refuse_line(heading->data, SPLIT_NUMBER_ADVICE, error);
}

/* What kinds of cell a row has. */
typedef struct {
    size_t numbers, texts;
    size_t with_letters; /* texts with a letter */
    size_t words;        /* texts with a letter before any digit */
    size_t number_like;  /* cells with a digit and no letter, as 5 and <0.1 */
    bool is_sequence;    /* the numbers are 0, 1, 2... */
    bool is_years;
    bool has_known_name; /* that of an index or of a label */
} RowCounts;

static RowCounts count_cells(const Csv *row) {
    RowCounts counts = {.is_sequence = true, .is_years = true};
    for (char **cell = row->cells; cell < row->cells + row->filled; cell++) {
        double value = 0;
        CellKind kind = csv_peek(row, *cell, &value);
        bool has_letters = kind == CELL_TEXT && has_letter(*cell, strlen(*cell));
        counts.texts += kind == CELL_TEXT;
        counts.with_letters += has_letters;
        counts.words += has_letters && is_word(*cell);
        counts.number_like += !has_letters && strpbrk(*cell, digits);
        counts.has_known_name |=
            has_letters && (name_is_of_label(*cell) || name_is_of_index(*cell));
        if (kind == CELL_NUMBER) {
            counts.is_sequence &= value == (double)counts.numbers && is_integer(*cell);
            counts.is_years &= value >= 1800 && value <= 2100 && is_integer(*cell);
            counts.numbers++;
        }
    }
    return counts;
}

static bool is_words(const Csv *row) {
    RowCounts counts = count_cells(row);
    return counts.words > 0 && counts.words == counts.with_letters && counts.number_like == 0;
}

/* What holds for the rows of data. */
typedef struct {
    bool first_is_counter;  /* the first column counts from 0 or 1 */
    bool first_is_name;     /* it is words, or in quotes */
    bool may_split_numbers; /* each row may hold a number that the separator split */
    bool has_decimal_zero;  /* a row such as 1,05 or -0,5 makes sense only as one number */
    bool has_integers, has_non_integers;
} RowTraits;

static RowTraits traits_of_rows(const Heading *heading, const Csv *row) {
    RowTraits traits = {.first_is_counter = true, .first_is_name = true, .may_split_numbers = true};
    size_t number = same(row->cells[0], "1") ? 1 : 0;
    for (; row < heading->end; row++, number++) {
        const char *first = row->cells[0], *last = row->cells[row->width - 1];
        traits.first_is_counter &= same(first, short_string("%zu", number).text);
        traits.first_is_name &=
            (row->quoted_first && !row->all_quoted) || (csv_holds_text(row, 0) && is_word(first));
        traits.may_split_numbers &= row_may_split_number(row);
        traits.has_decimal_zero |=
            row->width == 2 && ((*last == '0' && last[1]) || same(first, "-0"));
        for (size_t i = 0; i < row->filled; i++) {
            traits.has_integers |= is_integer(row->cells[i]);
            traits.has_non_integers |= !is_integer(row->cells[i]);
        }
    }
    return traits;
}

/* Rule 1. The rows start at a line that is mostly numbers, or has some and is like the next. */
static bool starts_rows(const Csv *row, const Csv *end) {
    bool last = row + 1 == end;
    if (!row->filled)
        return last || (row[1].width == 1 && starts_rows(row + 1, end));
    RowCounts counts = count_cells(row);
    if (counts.texts == 0 || counts.numbers > counts.texts)
        return true;
    return counts.numbers > 0 && (last || has_same_layout(row, row + 1));
}

/* Rule 2. The header is the last line of words that is as wide, with any such lines right above it.
 * What follows is data. With no such line, the last above the rows must be mostly names. */
static bool find_header_of_text(Heading *heading, Error *error) {
    const Csv *data = heading->data, *below = data;
    while (below > heading->first && (!is_words(below - 1) || has_same_layout(below - 1, data)))
        below--;
    for (const Csv *row = below; row > heading->first && is_words(row - 1); row--) {
        if (row < below && (row[-1].next_line != row->line || is_title(row - 1)))
            break;
        heading->names = has_width_of(row - 1, data) ? row - 1 : heading->names;
    }
    if (heading->names) {
        while (!below->filled && below->width < data->width)
            below++;
        heading->data = below;
        bool dashes = below->filled && same(below->cells[below->filled - 1], "-") &&
                      !count_cells(below).numbers;
        return !(dashes || (!below->filled && is_title(below - 1))) ||
               refuse_line(below, ambiguous, error);
    }
    RowCounts last = count_cells(data - 1);
    heading->names = has_width_of(data - 1, data) ? data - 1 : NULL;
    bool names = last.with_letters > last.number_like || (last.has_known_name && last.is_sequence);
    const char *unit = data[-1].cells[0] + strspn(data[-1].cells[0], "-.0123456789");
    bool amount = data->width == 1 && strcspn(unit, " ") < 4; /* 5 kg or 5mph, but not 2nd_dose */
    return !heading->names || (names && !amount) || refuse_line(data - 1, ambiguous, error);
}

/* Rule 3. pandas may name columns by numbers. A line of them is the header above an index, or if it
 * is a long count from 0. Shorter counts and years are ambiguous. */
static bool find_header_of_numbers(Heading *heading, Error *error) {
    const Csv *row = heading->data, *next = row + 1;
    RowCounts counts = count_cells(row);
    size_t n = counts.numbers;
    if (next == heading->end || n == 0 || n + counts.words + !*row->cells[0] != row->filled)
        return true;
    RowTraits traits = traits_of_rows(heading, next);
    bool has_index_name = name_is_of_index(row->cells[0]) || row->width + 1 == next->filled;
    bool index = has_index_name && (traits.first_is_counter || traits.first_is_name);
    bool is_sequence = counts.is_sequence &&
                       (has_index_name || !same(next->cells[0], short_string("%zu", n).text));
    bool years = counts.is_years && row->filled > 1 && !count_cells(next).is_years;
    /* If the next line's index is 1, this line may be row 0 with its first cell missing. */
    bool is_above_index = index && *next->cells[0] != '1' && next + 1 < heading->end;
    if (!is_sequence && !years && !is_above_index)
        return true;
    size_t enough = has_index_name                            ? COUNTING_BESIDE_INDEX
                    : traits.has_non_integers || counts.words ? COUNTING_ABOVE_FRACTIONS
                                                              : COUNTING_ALONE;
    if (index || counts.has_known_name || (is_sequence ? n >= enough : has_index_name))
        heading->names = heading->data++;
    bool by_chance =
        is_sequence && !has_index_name && n < COUNTING_ABOVE_FRACTIONS && traits.has_integers;
    return heading->names || by_chance || refuse_line(row, ambiguous, error);
}

/* Rule 4. A narrower line is a title, unless the rows may be wider by an index or by split
 * numbers. */
static bool check_narrow_line(Heading *heading, const Csv *row, RowTraits traits, Error *error) {
    const Csv *data = heading->data;
    bool is_header = heading->names, one_short = row->width + 1 == data->filled;
    if (!is_header &&
        (count_cells(row).number_like || (row->next_line != data->line && !one_short)))
        return true;
    if (traits.may_split_numbers)
        return refuse_line(data, SPLIT_NUMBER_ADVICE, error);
    bool is_pandas_series = row->separator == ',' && *data->cells[0] == '0' && !is_title(row);
    bool index =
        traits.first_is_name ||
        (traits.first_is_counter && (row->width > 1 || row->quoted_first || is_pandas_series));
    heading->unnamed_index = one_short && (is_header || (index && row->next_line == data->line));
    heading->names = heading->unnamed_index ? row : NULL;
    bool title = row->width == 1 || row->separator == ' ' || !is_integer(data->cells[0]) ||
                 2 * row->width < data->filled;
    return heading->names || (title && !is_header) ||
           refuse_line(
               row,
               "the rows are wider than this. Give --header yes if they start with an index, or "
               "--header no if this is a title",
               error);
}

/* With --header, or with no numbers to go by, only narrower lines are skipped. */
static void take_first_line(Heading *heading, HeaderChoice header) {
    const Csv *row = heading->first,
              *data = heading->data == heading->end ? heading->end - 1 : heading->data;
    while (row < data && !has_width_of(row, data))
        row++;
    bool follows_narrower = row == data && row > heading->first && row[-1].next_line == row->line;
    if (header == HEADER_YES && follows_narrower)
        row--;
    bool is_named = row->width > 1 || name_is_of_label(row->cells[0]);
    heading->names = header == HEADER_YES || (header == HEADER_BY_RULE && is_named) ? row : NULL;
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
    RowTraits traits = traits_of_rows(heading, data);
    if (!heading->names && traits.may_split_numbers && traits.has_decimal_zero)
        return refuse_line(data, SPLIT_NUMBER_ADVICE, error);
    const Csv *above = heading->names;
    if (!above)
        above = data > first ? data - 1 : data;
    bool narrow = above->width < data->filled && above->filled && header != HEADER_NO;
    return !narrow || check_narrow_line(heading, above, traits, error);
}
