#include "csv.h"

#include "encoding.h"
#include "files.h"
#include "memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { SNIFFED_LINES = 50, MOST_COLUMNS = 1 << 20, LONGEST_NUMBER = 400 };

/* How many of the first lines hold the delimiter outside quotes. */
static size_t lines_with(const char *text, char delimiter) {
    size_t lines = 0, found = 0;
    bool quoted = false, here = false, blank = true, comment = false;
    for (; *text && lines < SNIFFED_LINES; text++) {
        if ((*text == '\n' || *text == '\r') && !quoted) {
            lines += !blank && !comment;
            here = comment = false;
            blank = true;
            continue;
        }
        comment |= blank && *text == '#';
        quoted ^= *text == '"' && !comment;
        bool counts = *text == delimiter && !quoted && !comment && !here &&
                      (delimiter != ' ' || (!blank && !isspace((unsigned char)text[1])));
        found += counts;
        here |= counts;
        blank &= *text == ' ';
    }
    return found;
}

/* Commas come late, as they may be decimal marks or part of a title. */
static char sniff_delimiter(const char *text) {
    static const char candidates[] = "\t;|, ";
    size_t counts[sizeof candidates - 1], most = 0;
    for (size_t i = 0; candidates[i]; i++) {
        counts[i] = lines_with(text, candidates[i]);
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; candidates[i]; i++)
        if (2 * counts[i] > most)
            return candidates[i];
    return ',';
}

static void skip_line_ending(Csv *csv, char ending) {
    csv->next += strspn(csv->next, ending == '\r' ? "\r" : "");
    csv->next += ending == '\r' && *csv->next == '\n';
    csv->next_line++;
}

static void skip_line(Csv *csv) {
    csv->next += strcspn(csv->next, "\r\n");
    if (*csv->next)
        skip_line_ending(csv, *csv->next++);
}

bool csv_open(Csv *csv, const char *path, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    *csv = (Csv){0};
    return file_read(path, CSV_MOST_BYTES, &content, &bytes, error) &&
           csv_adopt(csv, path, content, bytes, error);
}

bool csv_adopt(Csv *csv, const char *path, char *content, size_t bytes, Error *error) {
    *csv = (Csv){.path = path, .content = content, .next_line = 1};
    const char *wrong = encoding_to_utf8(&csv->content, bytes);
    if (wrong) {
        csv_close(csv);
        return FAIL(error, EXIT_USAGE, "%s: %s", path, wrong);
    }
    csv->next = csv->content;
    if (strncasecmp(csv->next, "sep=", 4) == 0 && csv->next[4] &&
        !strchr("\r\n\"", csv->next[4])) { /* Excel's hint */
        csv->delimiter = csv->next[4];
        csv->delimiter_declared = true;
        skip_line(csv);
    } else {
        csv->delimiter = sniff_delimiter(csv->next);
    }
    return true;
}

void csv_close(Csv *csv) {
    free(csv->content);
    free(csv->cells);
    csv->content = NULL;
    csv->cells = NULL;
}

size_t csv_filled_width(const Csv *csv) {
    size_t width = csv->width;
    while (width > 0 && !*csv->cells[width - 1])
        width--;
    return width;
}

static bool is_padding(const Csv *csv, char c) {
    return c == ' ' || (c == '\t' && csv->delimiter != '\t');
}

/* Unquotes in place. Returns where the cell's text ends, or NULL if the quote never does. */
static char *read_quoted(Csv *csv) {
    char *to = csv->next++;
    for (; *csv->next != '"' || csv->next[1] == '"'; csv->next++) {
        if (!*csv->next)
            return NULL;
        csv->next_line += *csv->next == '\n';
        csv->next += *csv->next == '"';
        *to++ = *csv->next;
    }
    csv->next++;
    return to;
}

/* Reads one cell, and gives the character that ended it. */
static char *read_cell(Csv *csv, char *ending) {
    while (is_padding(csv, *csv->next))
        csv->next++;
    char *cell = csv->next, *end = *cell == '"' ? read_quoted(csv) : cell;
    if (!end)
        return NULL;
    while (*csv->next && *csv->next != csv->delimiter && *csv->next != '\n' && *csv->next != '\r')
        *end++ = *csv->next++;
    *ending = *csv->next;
    csv->next += *ending != '\0';
    while (end > cell && is_padding(csv, end[-1]))
        end--;
    *end = '\0';
    return cell;
}

static bool read_row(Csv *csv, bool *filled, Error *error) {
    csv->line = csv->next_line;
    csv->width = 0;
    csv->starts_quoted = *csv->next == '"';
    char ending = csv->delimiter;
    while (ending == csv->delimiter) {
        if (csv->width == MOST_COLUMNS)
            return FAIL(error, EXIT_USAGE, "%s, line %zu: more than the limit of %d columns",
                        csv->path, csv->line, MOST_COLUMNS);
        char **cells = csv->width < csv->room ? csv->cells
                                              : memory_grow(csv->cells, csv->room++, sizeof *cells);
        if (!cells)
            return FAIL_MEMORY(error);
        csv->cells = cells;
        char *cell = read_cell(csv, &ending);
        if (!cell)
            return FAIL(error, EXIT_USAGE, "%s, line %zu: a quote is opened and never closed",
                        csv->path, csv->line);
        cells[csv->width++] = cell;
        *filled |= *cell != '\0';
    }
    *filled |= csv->one_column && csv->width == 1 && csv->starts_quoted;
    csv->ended = ending != '\0';
    if (csv->ended)
        skip_line_ending(csv, ending);
    return true;
}

bool csv_starts_with_error(const char *text) {
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                         "#REF!", "#NAME?",  "#NULL!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (strncmp(text, errors[i], strlen(errors[i])) == 0)
            return true;
    return false;
}

bool csv_next(Csv *csv, Error *error) {
    for (bool filled = false; !filled;) {
        if (!*csv->next) {
            csv->width = 0;
            break;
        }
        if (*csv->next == '#' && !csv_starts_with_error(csv->next))
            skip_line(csv);
        else if (!read_row(csv, &filled, error))
            return false;
    }
    return true;
}

static bool means_missing(const char *cell) {
    static const char *const words[] = {"",    "NA",   "N/A",  "#N/A", "<NA>",
                                        "NaN", "null", "None", "?",    "-"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

/* 1,234 may be a thousand and more; 1,23 and 0,234 and 1234,567 cannot. */
static void note_comma(Csv *csv, const char *number, const char *comma) {
    number += *number == '-' || *number == '+';
    bool doubtful = *number != '0' && comma > number && comma - number <= 3 &&
                    strspn(comma + 1, "0123456789") == 3 && !comma[4];
    csv->comma_is_decimal |= !doubtful;
    if (csv->comma_line == 0)
        csv->comma_line = csv->line;
}

static CellKind read_figures(Csv *csv, const char *cell, double *value) {
    char number[LONGEST_NUMBER], *end = NULL;
    size_t minus = strncmp(cell, "−", strlen("−")) == 0 ? strlen("−") - 1 : 0;
    size_t length = strlen(cell + minus);
    if (length >= sizeof number || strpbrk(cell, "xX"))
        return CELL_TEXT;
    memcpy(number, cell + minus, length + 1);
    if (minus)
        number[0] = '-';
    bool has_point = strchr(number, '.');
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    *value = strtod(number, &end);
    if (*end || (isinf(*value) && !strpbrk(number, "iI"))) /* too large even for f64 */
        return CELL_TEXT;
    if (comma)
        note_comma(csv, number, comma);
    else if (has_point && !csv->point_line)
        csv->point_line = csv->line;
    return isnan(*value) ? CELL_MISSING : CELL_NUMBER;
}

CellKind csv_number(Csv *csv, const char *cell, double *value) {
    *value = NAN;
    if (isdigit((unsigned char)cell[*cell == '-']))
        return read_figures(csv, cell, value);
    if (means_missing(cell))
        return CELL_MISSING;
    if (strcasecmp(cell, "true") != 0 && strcasecmp(cell, "false") != 0)
        return read_figures(csv, cell, value);
    *value = strcasecmp(cell, "true") == 0;
    return CELL_NUMBER;
}

bool csv_check_decimals(const Csv *csv, Error *error) {
    if (csv->comma_line && csv->point_line)
        return FAIL(error, EXIT_USAGE,
                    "%s: line %zu has a comma in a number and line %zu a point, so one of them may "
                    "separate thousands. Save it with one decimal mark and no separators",
                    csv->path, csv->comma_line, csv->point_line);
    if (csv->comma_line && !csv->comma_is_decimal && csv->delimiter != ';')
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: a number such as 1,234 may have a decimal comma or a thousands "
                    "separator. Save it with decimal points and no separators",
                    csv->path, csv->comma_line);
    return true;
}

static bool starts_formula(const char *text) {
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

void csv_write_text(FILE *out, const char *text) {
    bool quoted = strpbrk(text, ",;|\"\t\r\n#") != NULL;
    fputs(quoted ? "\"" : "", out);
    fputs(starts_formula(text) ? "'" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"" : "", out);
}

const char *csv_text(const char *cell) {
    return cell + (*cell == '\'' && starts_formula(cell));
}
