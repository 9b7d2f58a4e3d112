/* A file's columns, before any is chosen. */
#ifndef ARRAYS_OUTLINE_H
#define ARRAYS_OUTLINE_H

#include "column_names.h"
#include "heading.h"

typedef struct {
    const char *path;
    size_t width;
    /* Those that have a name, or a value so far. Separators at the end of the first row may stand
     * for missing values or for nothing. */
    size_t used;
    size_t index_columns; /* at the start: they name the rows, and are not data */
    size_t text_label;    /* the last column, if it holds text; or else NO_COLUMN */
    ColumnNames names;
} Outline;

bool outline_of_sheet(const Heading *heading, Outline *outline, Error *error);

static inline Outline outline_of_array(const char *path, size_t width) {
    return (Outline){.path = path, .width = width, .used = width, .text_label = NO_COLUMN};
}

#endif
