/* What stands above the numbers in a CSV file: titles, and the columns' names. */
#ifndef INPUTS_HEADING_H
#define INPUTS_HEADING_H

#include "support/csv.h"

typedef struct {
    size_t line, width;             /* of the last row above the numbers; 0 if there is none */
    size_t index_columns;           /* at the start of each row: they name it, and are not data */
    size_t named_columns;           /* of data; 0 if that last row is only a title */
    size_t label_column;            /* among the data's columns, or SIZE_MAX */
    bool index_counts;              /* the index was recognised only by its starting from 1 */
    size_t empty_cells, empty_line; /* rows of just "" below it, and where the first is */
} Heading;

/* Reads up to the first row of numbers, and leaves `csv` there. */
bool heading_read(Csv *csv, Heading *heading, Error *error);
/* Whether the present row is 0, 1, 2 and so on, as pandas names columns that have no names. */
bool row_counts_up(const Csv *csv);
bool refuse_doubtful_heading(const Csv *csv, size_t line, Error *error);

#endif
