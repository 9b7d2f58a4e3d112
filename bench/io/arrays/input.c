#include "input.h"

#include "array.h"
#include "io/models/onnx.h"
#include "market.h"
#include "sheet.h"
#include "sparse.h"
#include "support/encoding.h"
#include "support/macros.h"
#include "zip.h"

#include <stdlib.h>

/* Formats that people will try, known by their first bytes. */
static const char *foreign_format(const unsigned char *head) {
    static const char *const formats[][2] = {
#ifndef HAVE_ZLIB
        {"\x1F\x8B", "gzipped, and this build has no zlib; install zlib1g-dev and build again, or "
                     "unpack it with gunzip"},
#endif
        {"PK\x03\x04", "a zip archive in a zip archive; unzip it first"},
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
    return onnx_starts(head) ? "an ONNX model, and no table" : NULL;
}

/* A label, and then the features as 3:0.5. */
static bool is_libsvm(const char *text) {
    int length = 0;
    while (*text == '#')
        text += strcspn(text, "\n") + (strchr(text, '\n') != NULL);
    ShortString line = short_string("%.*s", (int)strcspn(text, "\r\n"), text);
    sscanf(line.text, "%*[-+0-9.,e]%*[ \t]%*[0-9qid]:%*[-+0-9.]%n", &length);
    return length > 0 && line.text[length] != ':';
}

/* The columns of an array or a matrix, which come all at once. */
static bool copy_columns(const Selection *selection, BeTable *table, Error *error) {
    bool all = selection->count == table->columns;
    for (size_t i = 0; i < selection->count; i++)
        all &= selection->places[i] == i;
    if (all)
        return true;
    size_t bytes = be_dtype_bytes(table->dtype);
    if (!check_room(table->name, (double)table->rows * (double)(selection->count * bytes), error))
        return false;
    char *values = malloc(table->rows * selection->count * bytes + 1), *to = values;
    if (!values)
        return FAIL_MEMORY(error);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t i = 0; i < selection->count; i++, to += bytes)
            memcpy(to,
                   (const char *)table->values +
                       (row * table->columns + selection->places[i]) * bytes,
                   bytes);
    free((void *)table->values);
    table->values = values;
    table->columns = selection->count;
    return true;
}

static bool choose_columns(const InputChoices *choices, BeTable *table, ReadSummary *summary,
                           Error *error) {
    if (!choices->columns && !choices->label)
        return true;
    if (table->sparse)
        return FAIL(error, EXIT_USAGE, "%s stays sparse, so --columns and --label do not apply",
                    table->name);
    Outline outline = outline_of_array(table->name, table->columns);
    Selection selection;
    bool chosen = selection_make(&outline, choices, &selection, error) &&
                  copy_columns(&selection, table, error);
    if (chosen) {
        read_summary_note_columns(summary, &outline, &selection);
        selection_move_to_table(&selection, table);
        table->dimensions = 0;
    }
    free(selection.places);
    return chosen;
}

static bool read_text(Source *source, const InputChoices *choices, BeTable *table,
                      ReadSummary *summary, Error *error) {
    char *text = NULL;
    size_t bytes = 0;
    if (!source_read_all(source, CSV_MAX_BYTES, &text, &bytes, error) ||
        !encoding_to_text(source->path, &text, bytes, error))
        return false;
    if (market_starts(text)) {
        bool read = market_read(text, choices->takes_sparse, table, summary, error);
        free(text);
        return read && choose_columns(choices, table, summary, error);
    }
    Csv csv;
    bool libsvm = !choices->columns && is_libsvm(text);
    csv_adopt(&csv, source->path, text, choices->marks);
    bool read = libsvm ? FAIL(error, EXIT_USAGE,
                              "%s is in the libsvm (svmlight) format; load it with scikit-learn's "
                              "load_svmlight_file, and save it as Matrix Market, .npy or CSV",
                              source->path)
                       : sheet_read(&csv, choices, table, summary, error);
    csv_close(&csv);
    return read;
}

static bool read_source(Source *source, const InputChoices *choices, BeTable *table,
                        ReadSummary *summary, Error *error) {
    bool npy = npy_starts(source->head);
    if (npy || idx_starts(source->head)) {
        Layout layout;
        summary->format = short_string("%s", npy ? ".npy" : "IDX");
        return (npy ? npy_read_header : idx_read_header)(source, &layout, error) &&
               array_read(source, &layout, table, error) &&
               choose_columns(choices, table, summary, error);
    }
    const char *foreign = foreign_format(source->head);
    return foreign ? FAIL(error, EXIT_USAGE, "%s is %s", source->path, foreign)
                   : read_text(source, choices, table, summary, error);
}

static bool read_zipped(Source *source, const InputChoices *choices, BeTable *table,
                        ReadSummary *summary, Error *error) {
    char *content = NULL;
    size_t bytes = 0;
    bool read = zip_unpack(source, &content, &bytes, error);
    if (read) {
        Source member = source_in_memory(source->path, content, bytes);
        read = read_source(&member, choices, table, summary, error);
    }
    free(content);
    return read;
}

bool input_read_as(const char *path, const InputChoices *choices, BeTable *table,
                   ReadSummary *summary, Error *error) {
    *table = (BeTable){.struct_bytes = sizeof *table, .name = path};
    *summary = (ReadSummary){.has_features = choices->feature_count > 0};
    Source source;
    if (!source_open(&source, path, error))
        return false;
    bool read = (zip_starts(source.head) ? read_zipped : read_source)(&source, choices, table,
                                                                      summary, error);
    source_close(&source);
    if (!read)
        input_free(table);
    return read;
}

void input_free(BeTable *table) {
    if (table->sparse)
        sparse_free((Sparse *)table->sparse);
    free((void *)table->sparse);
    free((void *)table->values);
    free((void *)table->lines);
    free((void *)table->places);
    *table = (BeTable){0};
}
