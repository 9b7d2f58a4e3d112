/* The one CSV reader, for users' data and for stored results. It takes files as programs and
 * spreadsheets save them: UTF-8 or UTF-16, any line ending, commas, semicolons, tabs, bars or
 * blanks between cells, quotes, decimal commas, empty rows and # comments. */
#ifndef SUPPORT_CSV_H
#define SUPPORT_CSV_H

#include "text.h"

typedef struct {
    const char *path;
    char *content, *next;
    char delimiter;
    size_t next_line, room;
    size_t point_line, comma_line; /* where each decimal mark was first seen */
    bool comma_is_decimal;         /* proved by a number such as 1,5 */

    /* The present row. Cells are trimmed and unquoted, and last until csv_close. */
    size_t line, width;
    char **cells;
    bool ended; /* by a line ending, and not by the end of the file */
} Csv;

bool csv_open(Csv *csv, const char *path, Error *error);
/* Moves to the next row that has anything in it. At the end, the width is 0. */
bool csv_next(Csv *csv, Error *error);
void csv_close(Csv *csv);

typedef enum { CELL_NUMBER, CELL_MISSING, CELL_TEXT } CellKind;
/* A missing value gives NaN. */
CellKind csv_number(Csv *csv, const char *cell, double *value);
/* After the last row: fails if the file's decimal marks could be read in two ways. */
bool csv_check_decimals(const Csv *csv, Error *error);

/* Writes one cell. Text that a spreadsheet would run as a formula gets a ' before it, which
 * csv_text takes off again. */
void csv_write_text(FILE *out, const char *text);
const char *csv_text(const char *cell);

#endif
