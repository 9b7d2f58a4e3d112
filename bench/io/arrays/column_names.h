/* The names of a file's columns. A column may have several, as under a heading of two lines. */
#ifndef ARRAYS_COLUMN_NAMES_H
#define ARRAYS_COLUMN_NAMES_H

#include "support/text.h"

#include <stdint.h>

#define NO_COLUMN SIZE_MAX
#define SEVERAL_COLUMNS (SIZE_MAX - 1)

typedef struct {
    const char *text;
    size_t place;
} ColumnName;

typedef struct {
    ColumnName *names; /* the caller's to free */
    size_t count;
} ColumnNames;

/* False without memory. */
bool column_names_add(ColumnNames *names, const char *text, size_t place);
/* Call this once, before any search. */
void column_names_sort(ColumnNames *names);
/* The column of exactly that name; or else the one whose name differs only in case and punctuation,
 * since R and LightGBM change that; or NO_COLUMN or SEVERAL_COLUMNS. */
size_t column_named(const ColumnNames *names, const char *text);
/* "" if it has none. */
const char *column_name(const ColumnNames *names, size_t place);

/* The names of a label column, in order of preference. The list ends with NULL. */
extern const char *const label_names[];
bool name_is_of_label(const char *text);
/* Whether it is a name that pandas or R gives an index column. */
bool name_is_of_index(const char *text);

#endif
