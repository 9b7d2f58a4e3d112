#include "input.h"

#include "array.h"
#include "sheet.h"

#include <stdlib.h>

/* Formats that people will try, known by their first bytes. */
static const char *foreign_format(const unsigned char *head) {
    static const char *const formats[][2] = {
#ifndef HAVE_ZLIB
        {"\x1F\x8B", "gzipped, and this build has no zlib; install zlib1g-dev and build again, or "
                     "unpack it with gunzip"},
#endif
        {"PK\x03\x04", "a zip archive, as .npz and .xlsx are; unzip it, or save it as .npy or CSV"},
        {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
        {"PAR1\x15", "Parquet; save it as .npy or CSV"},
        {"\x89HDF", "HDF5; save it as .npy or CSV"},
        {"\xFD"
         "7zXZ",
         "packed by xz; unpack it first"},
        {"\x28\xB5\x2F\xFD", "packed by zstd; unpack it first"},
        {"BZh9", "packed by bzip2; unpack it first"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (memcmp(head, formats[i][0], strlen(formats[i][0])) == 0)
            return formats[i][1];
    return NULL;
}

static bool read_text(Source *source, BeTable *table, Error *error) {
    Csv csv;
    char *content = NULL;
    size_t bytes = 0;
    if (!source_read_all(source, CSV_MOST_BYTES, &content, &bytes, error) ||
        !csv_adopt(&csv, source->path, content, bytes, error))
        return false;
    bool read = sheet_read(&csv, table, error);
    csv_close(&csv);
    return read;
}

static bool read_source(Source *source, BeTable *table, Error *error) {
    Layout layout;
    if (npy_starts(source->head))
        return npy_read_header(source, &layout, error) && array_read(source, &layout, table, error);
    if (idx_starts(source->head))
        return idx_read_header(source, &layout, error) && array_read(source, &layout, table, error);
    const char *foreign = foreign_format(source->head);
    return foreign ? FAIL(error, EXIT_USAGE, "%s is %s", source->path, foreign)
                   : read_text(source, table, error);
}

bool input_read(const char *path, BeTable *table, Error *error) {
    *table = (BeTable){.struct_bytes = sizeof *table, .name = path};
    Source source;
    if (!source_open(&source, path, error))
        return false;
    bool read = read_source(&source, table, error);
    source_close(&source);
    if (!read)
        input_free(table);
    return read;
}

void input_free(BeTable *table) {
    free((void *)table->values);
    free((void *)table->lines);
    *table = (BeTable){0};
}
