/* What a read took from a file and what it skipped, as one line for the user to check. */
#ifndef ARRAYS_READ_SUMMARY_H
#define ARRAYS_READ_SUMMARY_H

#include "ranges.h"
#include "selection.h"

typedef struct {
    ShortString format; /* ".npy", or the marks of a text */
    size_t added_up;    /* entries of a matrix, to another at the same place */
    bool is_sheet;
    size_t header_line;      /* or 0 */
    Ranges skipped, dropped; /* lines above the first row, and below it */
    Ranges left_out;         /* columns */
    ShortString label_name, class_names;
    bool has_features, by_name; /* it is for a model; the columns were matched by name */
    Ranges named, coded;        /* columns of categories that the model has names for */
    size_t unknown_names;
} ReadSummary;

/* After the last row, which `next_line` follows. */
void read_summary_note_sheet(ReadSummary *summary, const Csv *csv, const Heading *heading,
                             size_t next_line);
void read_summary_note_columns(ReadSummary *summary, const Outline *outline,
                               const Selection *selection);

typedef struct {
    char text[1024];
} ReadSummaryLine;

/* `label` is the table's column that serves as the label; `columns` if none does, and SIZE_MAX
 * if all do. */
ReadSummaryLine read_summary_line(const ReadSummary *summary, const BeTable *table, size_t label);

#endif
