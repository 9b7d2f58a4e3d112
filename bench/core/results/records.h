/* Structs as CSV rows, through a table of their columns. */
#ifndef RESULTS_RECORDS_H
#define RESULTS_RECORDS_H

#include "key.h"
#include "statistics.h"
#include "support/files.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT,
    COLUMN_NUMBER,
    COLUMN_CHOICE,
    COLUMN_FLAGS,
    COLUMN_SAMPLES,
    COLUMN_MODE,
    COLUMN_PARAMS
} ColumnType;

typedef struct {
    const char *name;
    ColumnType type;
    bool required;
    size_t offset, bytes;
    const char *const *choices; /* the names of an enum's values, or of the bits */
} Column;

typedef struct {
    const Column *columns;
    size_t column_count, row_bytes;
} RecordType;

/* Columns that are named as their fields are. */
#define FIELD(Row, field) offsetof(Row, field), sizeof((Row *)0)->field
#define REQUIRED(Row, field, type)                                                                 \
    { #field, COLUMN_##type, true, FIELD(Row, field), NULL }
#define OPTIONAL(Row, field, type)                                                                 \
    { #field, COLUMN_##type, false, FIELD(Row, field), NULL }
#define NAMED(name, type, required, Row, field, names)                                             \
    { name, COLUMN_##type, required, FIELD(Row, field), names }

/* Replaces the file, all at once. */
bool records_write(const RecordType *type, const char *path, const void *rows, size_t count,
                   Error *error);
/* Appends one row, after a header if the file is new. */
bool record_append(const RecordType *type, const char *path, const void *row, Error *error);
/* Appends the file's rows to an array that memory_grow manages. Columns are found by name. */
bool records_read(const RecordType *type, const char *path, void **rows, size_t *count,
                  Error *error);

#endif
