#include "records.h"

#include "support/csv.h"
#include "support/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_COLUMNS = 64, MAX_ROWS = 1000000 };

static const char *choice_of(const Column *column, unsigned value) {
    return column->type == COLUMN_MODE ? modes[value].name : column->choices[value];
}

static void write_cell(FILE *file, const Column *column, const void *field) {
    const Samples *samples = field;
    switch (column->type) {
    case COLUMN_TEXT:
        csv_write_text(file, field);
        break;
    case COLUMN_COUNT:
        fprintf(file, "%zu", *(const size_t *)field);
        break;
    case COLUMN_NUMBER: /* whole numbers, such as bytes, stay exact */
        if (!isnan(*(const double *)field))
            fprintf(file, "%.*g", *(const double *)field >= 1e5 ? 15 : 6, *(const double *)field);
        break;
    case COLUMN_CHOICE:
    case COLUMN_MODE:
        fputs(choice_of(column, *(const unsigned *)field), file);
        break;
    case COLUMN_FLAGS:
        for (unsigned bit = 0, bits = *(const unsigned *)field; bits >> bit; bit++)
            if (bits >> bit & 1)
                fprintf(file, "%s%s", column->choices[bit], bits >> bit > 1 ? " " : "");
        break;
    case COLUMN_PARAMS:
        csv_write_text(file, key_params(field).text);
        break;
    case COLUMN_SAMPLES:
        for (size_t i = 0; i < samples->count; i++)
            fprintf(file, "%s%.4g", i ? " " : "", samples->seconds[i]);
        break;
    }
}

static void write_header(FILE *file, const RecordType *type) {
    for (size_t i = 0; i < type->column_count; i++)
        fprintf(file, "%s%c", type->columns[i].name, i + 1 < type->column_count ? ',' : '\n');
}

static void write_row(FILE *file, const RecordType *type, const void *row) {
    for (size_t i = 0; i < type->column_count; i++) {
        write_cell(file, &type->columns[i], (const char *)row + type->columns[i].offset);
        fputc(i + 1 < type->column_count ? ',' : '\n', file);
    }
}

bool records_write(const RecordType *type, const char *path, const void *rows, size_t count,
                   Error *error) {
    Path draft = {""};
    FILE *file = NULL;
    APPEND(draft.text, "%s.part", path);
    if (!file_create(draft.text, &file, error))
        return false;
    write_header(file, type);
    for (size_t i = 0; i < count; i++)
        write_row(file, type, (const char *)rows + i * type->row_bytes);
    bool written = file_close(file, path, error) &&
                   (rename(draft.text, path) == 0 ||
                    FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno)));
    if (!written)
        unlink(draft.text);
    return written;
}

bool record_append(const RecordType *type, const char *path, const void *row, Error *error) {
    size_t bytes_before = file_bytes(path);
    FILE *file = fopen(path, "ae");
    if (!file)
        return FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    if (bytes_before == 0)
        write_header(file, type);
    write_row(file, type, row);
    if (file_close(file, path, error))
        return true;
    /* A full disk may have taken half a row. */
    if (truncate(path, (off_t)bytes_before) != 0)
        error_add_context(error, "its last line may be cut off");
    return false;
}

/* A spreadsheet takes this cell for text and leaves it alone, unless it holds just one number. */
static bool read_samples(const Csv *csv, const char *cell, Samples *samples) {
    Csv apart = *csv;
    for (samples->count = 0; *cell && samples->count < MAX_SAMPLES; cell += strspn(cell, " ")) {
        size_t length = strcspn(cell, " ");
        ShortString word = short_string("%.*s", (int)length, cell);
        if (csv_number(&apart, word.text, &samples->seconds[samples->count++]) != CELL_NUMBER)
            return false;
        cell += length;
    }
    return true;
}

static bool read_choice(const char *cell, const Column *column, unsigned *choice) {
    for (*choice = 0; choice_of(column, *choice); ++*choice)
        if (strcasecmp(cell, choice_of(column, *choice)) == 0)
            return true;
    *choice = 0;
    return !*cell;
}

static bool read_flags(const char *cell, const Column *column, unsigned *bits) {
    for (; *cell; cell += strspn(cell, " ")) {
        size_t length = strcspn(cell, " ");
        unsigned bit = 0;
        if (!read_choice(short_string("%.*s", (int)length, cell).text, column, &bit))
            return false;
        *bits |= 1U << bit;
        cell += length;
    }
    return true;
}

static bool read_cell(Csv *csv, const Column *column, const char *cell, void *field) {
    double number = 0;
    switch (column->type) {
    case COLUMN_TEXT:
        return (size_t)snprintf(field, column->bytes, "%s", csv_text(cell)) < column->bytes;
    case COLUMN_COUNT:
        if (csv_number(csv, cell, &number) == CELL_TEXT || number < 0 || number > 0x1p53)
            return false;
        *(size_t *)field = isnan(number) ? 0 : (size_t)number;
        return isnan(number) || number == floor(number);
    case COLUMN_NUMBER:
        return csv_number(csv, cell, field) != CELL_TEXT;
    case COLUMN_CHOICE:
    case COLUMN_MODE:
        return read_choice(cell, column, field);
    case COLUMN_FLAGS:
        return read_flags(cell, column, field);
    case COLUMN_PARAMS:
        key_read_params(field, csv_text(cell));
        return strlen(csv_text(cell)) < BE_PARAMS_BYTES;
    default:
        return read_samples(csv, cell, field);
    }
}

/* Finds each column's place in the present row, or SIZE_MAX. Returns a required one that is not
 * there, or NULL. */
static const char *place_columns(const RecordType *type, const Csv *csv, size_t *places) {
    const char *missing = NULL;
    for (size_t i = type->column_count; i-- > 0;) {
        places[i] = SIZE_MAX;
        for (size_t place = 0; place < csv->width; place++)
            if (strcasecmp(csv->cells[place], type->columns[i].name) == 0)
                places[i] = place;
        if (places[i] == SIZE_MAX && type->columns[i].required)
            missing = type->columns[i].name;
    }
    return missing;
}

/* A few rows of titles may stand above it. */
static bool find_header(const RecordType *type, Csv *csv, size_t *places, Error *error) {
    const char *missing = NULL;
    for (int row = 0; row < 8; row++) {
        if (!csv_next(csv, error))
            return false;
        const char *missing_here = place_columns(type, csv, places);
        if (!missing_here)
            return true;
        if (!missing || places[0] != SIZE_MAX)
            missing = missing_here;
    }
    return FAIL(error, EXIT_USAGE, "%s has no column '%s'", csv->path, missing);
}

static bool read_row(const RecordType *type, Csv *csv, const size_t *places, void *row,
                     Error *error) {
    memset(row, 0, type->row_bytes);
    for (size_t i = 0; i < type->column_count; i++) {
        const Column *column = &type->columns[i];
        const char *cell = places[i] < csv->width ? csv->cells[places[i]] : "";
        if (!read_cell(csv, column, cell, (char *)row + column->offset))
            return FAIL(error, EXIT_USAGE, "%s, line %zu: '%.40s' is not a valid %s", csv->path,
                        csv->line, cell, column->name);
    }
    return true;
}

static bool read_rows(const RecordType *type, Csv *csv, void **rows, size_t *count, Error *error) {
    size_t places[MAX_COLUMNS] = {0};
    if (!find_header(type, csv, places, error))
        return false;
    size_t width = csv->width;
    while (csv_next(csv, error)) {
        if (csv->width == 0)
            return true;
        if (csv->width < width && !csv->ended)
            return FAIL(error, EXIT_USAGE,
                        "%s is cut off in line %zu; delete that line to read the rest", csv->path,
                        csv->line);
        if (*count == MAX_ROWS)
            return FAIL(error, EXIT_USAGE, "%s has more than the limit of %d rows", csv->path,
                        MAX_ROWS);
        char *grown = memory_grow(*rows, *count, type->row_bytes);
        if (!grown)
            return FAIL_MEMORY(error);
        *rows = grown;
        if (!read_row(type, csv, places, grown + *count * type->row_bytes, error))
            return false;
        ++*count;
    }
    return false;
}

bool records_read(const RecordType *type, const char *path, void **rows, size_t *count,
                  Error *error) {
    Csv csv;
    if (!csv_open(&csv, path, error))
        return false;
    bool read = read_rows(type, &csv, rows, count, error) && csv_check_decimals(&csv, error);
    csv_close(&csv);
    return read;
}
