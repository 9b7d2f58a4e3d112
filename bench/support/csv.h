/* The one CSV reader, for users' data and for stored results. It takes files as programs and
 * spreadsheets save them: UTF-8 or UTF-16, any line ending, commas, semicolons, tabs, bars or
 * blanks between cells, quotes, decimal commas, empty rows and # comments. */
#ifndef SUPPORT_CSV_H
#define SUPPORT_CSV_H

#include "text.h"

#define CSV_MOST_BYTES ((size_t)2 << 30)

typedef struct {
    const char *path;
    char *content, *next;
    char delimiter;
    bool delimiter_declared; /* by a first line such as sep=; */
    bool one_column;         /* set it, and a line of just "" is a row with an empty cell */
    size_t next_line, room;
    size_t point_line, comma_line; /* where each decimal mark was first seen */
    bool comma_is_decimal;         /* proved by a number such as 1,5 */

    /* The present row. Cells are trimmed and unquoted, and last until csv_close. */
    size_t line, width;
    char **cells;
    bool starts_quoted;
    bool ended; /* by a line ending, and not by the end of the file */
} Csv;

bool csv_open(Csv *csv, const char *path, Error *error);
/* The same for a file already read. It takes over `content`, a malloc block with a NUL after it. */
bool csv_adopt(Csv *csv, const char *path, char *content, size_t bytes, Error *error);
/* Moves to the next row that has anything in it. At the end, the width is 0. */
bool csv_next(Csv *csv, Error *error);
void csv_close(Csv *csv);
/* The row's width without the empty cells at its end. */
size_t csv_filled_width(const Csv *csv);

/* A spreadsheet's #N/A, #DIV/0! and the like, which are cells and start no comment. */
bool csv_starts_with_error(const char *text);

typedef enum { CELL_NUMBER, CELL_MISSING, CELL_TEXT } CellKind;
/* A missing value gives NaN, and true and false give 1 and 0. */
CellKind csv_number(Csv *csv, const char *cell, double *value);
/* After the last row: fails if the file's decimal marks could be read in two ways. */
bool csv_check_decimals(const Csv *csv, Error *error);

/* Writes one cell. Text that a spreadsheet would run as a formula gets a ' before it, which
 * csv_text takes off again. */
void csv_write_text(FILE *out, const char *text);
const char *csv_text(const char *cell);

#endif
