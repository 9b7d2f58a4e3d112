/* The one CSV reader, for users' data and for stored results. It takes files as programs and
 * spreadsheets save them: any line ending, commas, semicolons, tabs, bars or blanks between cells,
 * quotes, decimal commas, empty rows and # comments. */
#ifndef SUPPORT_CSV_H
#define SUPPORT_CSV_H

#include "text.h"

#define CSV_MAX_BYTES ((size_t)2 << 30)
enum { CSV_MAX_COLUMNS = 1 << 20 };

/* Each is 0 where the text is to show it. */
typedef struct {
    char separator, decimal;
} CsvMarks;

typedef struct {
    const char *path;
    char *content, *next;
    CsvMarks given; /* by the user, or by a first line such as sep=; */
    char separator;
    bool keeps_quoted_gaps; /* set it, and a line of just "" is a row with an empty cell */
    size_t next_line, room;
    size_t point_line, comma_line; /* where each decimal mark was first seen */
    bool comma_is_decimal;         /* proved by a number such as 1,5 */

    /* The present row. Cells are trimmed and unquoted, and last until csv_close. */
    size_t line, width;
    size_t filled; /* the width without the empty cells at its end */
    char **cells;
    bool quoted_first, all_quoted;
    bool ended; /* by a line ending, and not by the end of the file */
} Csv;

bool csv_open(Csv *csv, const char *path, Error *error);
/* The same for text already read. It takes over `text`, which is a malloc block. */
void csv_adopt(Csv *csv, const char *path, char *text, CsvMarks given);
/* Moves to the next row that has anything in it. At the end, the width is 0. */
bool csv_next(Csv *csv, Error *error);
void csv_close(Csv *csv);

/* Whether the text starts as a spreadsheet's errors do in any language: #DIV/0!, #NV, #####. These
 * are cells, and start no comment. */
bool csv_is_error(const char *text);

typedef enum { CELL_NUMBER, CELL_MISSING, CELL_TEXT } CellKind;
/* A missing value gives NaN, and true and false give 1 and 0. */
CellKind csv_number(Csv *csv, const char *cell, double *value);
/* The same, for a cell that is to say nothing about the file's decimal mark. */
static inline CellKind csv_peek(const Csv *csv, const char *cell, double *value) {
    return csv_number(&(Csv){.given = csv->given}, cell, value);
}
static inline bool csv_holds_text(const Csv *csv, size_t place) {
    return csv_peek(csv, csv->cells[place], &(double){0}) == CELL_TEXT;
}
/* After the last row: fails if the file's decimal marks could be read in two ways. */
bool csv_check_decimals(const Csv *csv, Error *error);

/* Writes one cell. Text that a spreadsheet would run as a formula gets a ' before it, which
 * csv_text takes off again. */
void csv_write_text(FILE *out, const char *text);
const char *csv_text(const char *cell);

#endif
