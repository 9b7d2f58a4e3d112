#include "csv.h"

#include "encoding.h"
#include "files.h"
#include "macros.h"
#include "memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { SNIFFED_LINES = 50, MAX_NUMBER_BYTES = 400 };

/* How many of the first lines have the separator outside quotes. Titles contain blanks too, so a
 * blank counts only if the last of those lines has one. */
static size_t lines_with(const char *text, char separator) {
    size_t found = 0;
    bool here = false;
    for (size_t lines = 0; lines < SNIFFED_LINES && *(text += strspn(text, " \r\n\x1A"));) {
        if (*text == '#' && !csv_is_error(text)) {
            text += strcspn(text, "\r\n");
            continue;
        }
        here = false;
        for (bool quoted = false; *text && (quoted || (*text != '\r' && *text != '\n')); text++) {
            quoted ^= *text == '"';
            here |= *text == separator && !quoted && (*text != ' ' || (unsigned char)text[1] > ' ');
        }
        found += here;
        lines++;
    }
    return separator != ' ' || here ? found : 0;
}

/* Commas come late, as they may be decimal marks or part of a title. */
static char find_separator(const char *text, char decimal) {
    const char *candidates = decimal == ',' ? "\t;| " : "\t;|, ";
    size_t counts[5], most = 0;
    for (size_t i = 0; candidates[i]; i++) {
        counts[i] = lines_with(text, candidates[i]);
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; candidates[i]; i++)
        if (2 * counts[i] > most)
            return candidates[i];
    return decimal == ',' ? ';' : ',';
}

static void skip_line_ending(Csv *csv, char ending) {
    csv->next += strspn(csv->next, ending == '\r' ? "\r" : "");
    csv->next += ending == '\r' && *csv->next == '\n';
    csv->next_line++;
}

static void skip_line(Csv *csv) {
    csv->next += strcspn(csv->next, "\r\n");
    skip_line_ending(csv, *csv->next ? *csv->next++ : '\0');
}

bool csv_open(Csv *csv, const char *path, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    *csv = (Csv){0};
    if (!file_read(path, CSV_MAX_BYTES, &content, &bytes, error) ||
        !encoding_to_text(path, &content, bytes, error))
        return false;
    csv_adopt(csv, path, content, (CsvMarks){0});
    return true;
}

void csv_adopt(Csv *csv, const char *path, char *text, CsvMarks given) {
    *csv = (Csv){.path = path, .content = text, .next = text, .next_line = 1, .given = given};
    if (strncasecmp(text, "sep=", 4) == 0 && !strchr("\r\n\"", text[4])) { /* Excel's hint */
        csv->given.separator = given.separator ? given.separator : text[4];
        skip_line(csv);
    }
    csv->separator =
        csv->given.separator ? csv->given.separator : find_separator(csv->next, given.decimal);
}

void csv_close(Csv *csv) {
    free(csv->content);
    free(csv->cells);
    csv->content = NULL;
    csv->cells = NULL;
}

static bool is_padding(const Csv *csv, char c) {
    return c == ' ' || c == '\x1A' || (c == '\t' && csv->separator != '\t'); /* 1A ends DOS files */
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
    while (*csv->next && *csv->next != csv->separator && *csv->next != '\n' && *csv->next != '\r')
        *end++ = *csv->next++;
    *ending = *csv->next;
    csv->next += *ending != '\0';
    while (end > cell && is_padding(csv, end[-1]))
        end--;
    *end = '\0';
    return cell;
}

static bool read_row(Csv *csv, Error *error) {
    csv->line = csv->next_line;
    csv->width = csv->filled = 0;
    csv->quoted_first = csv->all_quoted = *csv->next == '"';
    char ending = csv->separator;
    while (ending == csv->separator) {
        if (csv->width == CSV_MAX_COLUMNS)
            return FAIL(error, EXIT_USAGE, "%s, line %zu: more than the limit of %d columns",
                        csv->path, csv->line, CSV_MAX_COLUMNS);
        char **cells = csv->width < csv->room ? csv->cells
                                              : memory_grow(csv->cells, csv->room++, sizeof *cells);
        if (!cells)
            return FAIL_MEMORY(error);
        csv->cells = cells;
        csv->all_quoted &= *csv->next == '"';
        if (!(cells[csv->width] = read_cell(csv, &ending)))
            return FAIL(error, EXIT_USAGE, "%s, line %zu: a quote is opened and never closed",
                        csv->path, csv->line);
        if (*cells[csv->width++])
            csv->filled = csv->width;
    }
    csv->ended = ending != '\0';
    skip_line_ending(csv, ending);
    return true;
}

bool csv_is_error(const char *text) {
    size_t length = strcspn(text, " ,;|\t\r\n");
    if (*text != '#' || length < 2)
        return false;
    if (strchr("!?", text[length - 1]) || starts_with(text, "#N/A"))
        return true;
    for (size_t i = 1; i < length; i++)
        if (isascii(text[i]) && !isupper(text[i]) && !strchr("#/_.", text[i]))
            return false;
    return text[length] != ' ';
}

/* A line of nothing but # is a number too wide for its column, unless it frames a comment. */
static bool is_comment(const char *line, bool below_comment) {
    const char *rest = line + strspn(line, "#");
    bool framing = (*rest == '\r' || *rest == '\n') &&
                   (below_comment || strncmp(rest + strspn(rest, "\r\n"), "# ", 2) == 0);
    return *line == '#' && (!csv_is_error(line) || framing);
}

bool csv_next(Csv *csv, Error *error) {
    for (bool comment = false; *csv->next;) {
        comment = is_comment(csv->next, comment);
        if (comment)
            skip_line(csv);
        else if (!read_row(csv, error))
            return false;
        else if (csv->filled || (csv->keeps_quoted_gaps && csv->width == 1 && csv->quoted_first))
            return true;
    }
    csv->width = csv->filled = 0;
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
static bool may_separate_thousands(const char *number, const char *mark) {
    number += *number == '-' || *number == '+';
    return *number != '0' && mark > number && mark - number <= 3 &&
           strspn(mark + 1, "0123456789") == 3 && !mark[4];
}

/* Single quotes, and the spaces that do not show. */
static const char around_numbers[] = "'\u00A0\u200B\uFEFF";

static CellKind read_figures(Csv *csv, const char *cell, double *value) {
    char number[MAX_NUMBER_BYTES], *end = NULL;
    bool minus = starts_with(cell, "−");
    cell += minus ? strlen("−") : strspn(cell, around_numbers);
    if (strlen(cell) + 1 >= sizeof number || strpbrk(cell, "xX"))
        return CELL_TEXT;
    number[0] = '-';
    memcpy(number + minus, cell, strlen(cell) + 1);
    char *mark = strpbrk(number, ".,");
    bool comma = mark && *mark == ',';
    if (mark && csv->given.decimal && *mark != csv->given.decimal)
        return CELL_TEXT;
    if (comma)
        *mark = '.';
    *value = strtod(number, &end);
    bool too_large = isinf(*value) && !strpbrk(number, "iI");
    if (end == number || end[strspn(end, around_numbers)] || too_large)
        return CELL_TEXT;
    size_t *first_line = comma ? &csv->comma_line : &csv->point_line;
    if (mark && !*first_line)
        *first_line = csv->line;
    csv->comma_is_decimal |= comma && !may_separate_thousands(number, mark);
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
    if (csv->comma_line && !csv->comma_is_decimal && csv->separator != ';' && !csv->given.decimal)
        return FAIL(error, EXIT_USAGE,
                    "%s, line %zu: a number such as 1,234 may have a decimal comma or a thousands "
                    "separator. Give --decimal , or save it without thousands separators",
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
