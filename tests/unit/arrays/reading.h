/* What the tests of the readers share. A table is written as text, with its rows parted by /, and a
 * * before the label of the first. */
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "../expect.h"
#include "io/arrays/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    bool read;
    BeDtype dtype;
    char values[256];
    ReadSummaryLine account;
    Error error;
} Reading;

static inline void append_value(Reading *reading, const BeTable *table, size_t i) {
    if (i > 0)
        APPEND(reading->values, "%s", i % table->columns ? " " : "/");
    if (i == table->label_column && i < table->columns)
        APPEND(reading->values, "*");
    if (table->dtype == BE_U64)
        APPEND(reading->values, "%" PRIu64, ((const uint64_t *)table->values)[i]);
    else if (table->dtype == BE_I64)
        APPEND(reading->values, "%" PRId64, ((const int64_t *)table->values)[i]);
    else
        APPEND(reading->values, "%.10g", be_number_at(table->values, table->dtype, i));
}

static inline bool read_table(const char *content, size_t bytes, InputChoices choices,
                              BeTable *table, Reading *reading) {
    char path[] = "input-XXXXXX";
    ReadSummary account;
    int file = mkstemp(path);
    EXPECT(file >= 0 && write(file, content, bytes) == (ssize_t)bytes && close(file) == 0);
    reading->read = input_read_as(path, &choices, table, &account, &reading->error);
    unlink(path);
    table->name = "it";
    if (reading->read)
        reading->account = read_summary_line(&account, table, table->label_column);
    return reading->read;
}

static inline Reading read_bytes(const char *content, size_t bytes, InputChoices choices) {
    Reading reading = {0};
    BeTable table;
    if (!read_table(content, bytes, choices, &table, &reading))
        return reading;
    reading.dtype = table.dtype;
    for (size_t i = 0; i < table.rows * table.columns; i++)
        append_value(&reading, &table, i);
    input_free(&table);
    return reading;
}

static inline Reading reads_with(InputChoices choices, const char *content, const char *values) {
    Reading reading = read_bytes(content, strlen(content), choices);
    if (expect_at(reading.read, __FILE__, __LINE__, content, reading.error.message))
        EXPECT_TEXT(reading.values, values);
    return reading;
}

static inline Reading reads(const char *content, const char *values) {
    return reads_with((InputChoices){0}, content, values);
}

static inline void reads_as(const char *content, BeDtype dtype, const char *values) {
    EXPECT_FOR(content, reads(content, values).dtype == dtype);
}

static inline void says(Reading reading, const char *part) {
    expect_at(strstr(reading.account.text, part), __FILE__, __LINE__, part, reading.account.text);
}

static inline void is_refused_with(InputChoices choices, const char *content, const char *cause) {
    Reading reading = read_bytes(content, strlen(content), choices);
    if (EXPECT_FOR(content, !reading.read && reading.error.status == EXIT_USAGE))
        expect_at(strstr(reading.error.message, cause), __FILE__, __LINE__, cause,
                  reading.error.message);
}

static inline void is_refused(const char *content, const char *cause) {
    is_refused_with((InputChoices){0}, content, cause);
}

#endif
