/* What a read took from a file and what it skipped, as one line for the user to check. */
#ifndef ARRAYS_ACCOUNT_H
#define ARRAYS_ACCOUNT_H

#include "runs.h"
#include "selection.h"

typedef struct {
    Short format;    /* ".npy", or the marks of a text */
    size_t added_up; /* entries of a matrix, to another at the same place */
    bool is_sheet;
    size_t header_line;    /* or 0 */
    Runs skipped, dropped; /* lines above the first row, and below it */
    Runs left_out;         /* columns */
    Short label_name, class_names;
    bool has_features, by_name; /* it is for a model; the columns were matched by name */
    Runs named, coded;          /* columns of categories that the model has names for */
    size_t unknown_names;
} Account;

/* After the last row, which `next_line` follows. */
void account_note_sheet(Account *account, const Csv *csv, const Heading *heading, size_t next_line);
void account_note_columns(Account *account, const Outline *outline, const Selection *selection);

typedef struct {
    char text[1024];
} AccountLine;

/* `label` is the table's column that serves as the label; `columns` if none does, and SIZE_MAX
 * if all do. */
AccountLine account_line(const Account *account, const BeTable *table, size_t label);

#endif
