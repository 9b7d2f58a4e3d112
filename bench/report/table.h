/* Rows of text and numbers, which print for a terminal, a script or a page. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "support/text.h"

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML } Format;

typedef struct {
    char *text; /* NULL for a number */
    double number;
    /* Only a page shows these. */
    size_t section;  /* that it links to, from 1; or 0 */
    const char *bar; /* the class of a bar under the text, whose length is `number`; or NULL */
} Cell;

typedef struct {
    size_t columns, count;  /* the first `columns` cells are the headings */
    unsigned right_aligned; /* a bit for each column */
    Cell *cells;
    const char *footnote; /* optional, and for people only */
    bool single;          /* it has one row, which JSON gives as an object and not in a list */
    bool left_open;       /* the object has more to come */
    bool out_of_memory;   /* memory ran out; table_finish says so */
} Table;

/* Headings have | between them. One that starts with > is aligned to the right. */
Table table_start(const char *headings);
/* Each adds the next cell. A number that is not finite is empty, or null in JSON. */
void table_text(Table *table, const char *text);
void table_number(Table *table, double number);
void table_numbers(Table *table, const double *numbers, size_t count);
/* On a page, the text links to the element whose id is "section" and that number, from 1. */
void table_link(Table *table, const char *text, size_t section);
/* On a page, a bar of that class stands under the text, and takes that share of the column. */
void table_bar(Table *table, const char *text, const char *class, double share);
static inline bool table_has_rows(const Table *table) {
    return table->count > table->columns;
}
void table_free(Table *table);
/* Prints the table and frees it. In JSON it is a list of objects. */
bool table_finish(Table *table, FILE *out, Format format, Error *error);
/* Each adds a column to a `single` table, which starts with nothing else set. */
void table_put_text(Table *table, const char *heading, const char *text);
void table_put_number(Table *table, const char *heading, double number);

typedef struct {
    const char *name;
    Table table;
} NamedTable;
/* Finishes a `single` table and its lists, which only JSON has room for. */
bool table_finish_with_lists(Table *table, NamedTable *lists, size_t count, FILE *out,
                             Format format, Error *error);
/* In a terminal, between blank lines and under that heading. One without rows is left out. */
bool table_finish_under(FILE *out, const char *heading, Table table, Error *error);
bool table_save(Table table, const char *path, Error *error);

#endif
