/* Reads any bytes as an input file. They are refused as bad input, or give a sound table that
 * converts to other types without loss. The first bytes choose the parser, so each is fuzzed by
 * starting from its own folder of corpus/. */
#include "fuzz_input.h"

#include "io/arrays/input.h"
#include "io/arrays/sparse.h"
#include "support/macros.h"
#include "support/text.h"
#include "workloads/columns.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_MATRIX_DIGITS = 2 };

static void require(bool met) {
    if (!met)
        abort();
}

/* Touches every value and line, so that a sanitizer sees any that is not there. */
static void check_table(const BeTable *table) {
    require(table->rows > 0 && table->columns > 0 && table->label_column <= table->columns);
    for (size_t row = 1; row < table->rows && table->lines; row++)
        require(table->lines[row] > table->lines[row - 1]);
    size_t count = table->rows * table->columns;
    void *copy = malloc((count + 1) * sizeof(double));
    require(copy != NULL);
    for (unsigned dtype = BE_F32; dtype <= BE_I64; dtype *= 2) {
        if (columns_check(all_columns(table), count + 1, dtype, ANY_VALUES))
            continue;
        columns_copy(all_columns(table), count + 1, dtype, copy);
        for (size_t i = 0; i <= count && !(dtype & (BE_F32 | BE_F64)); i++)
            require(be_number_at(copy, dtype, i) ==
                    be_number_at(table->values, table->dtype, i % count));
    }
    free(copy);
}

static void check_sparse(const Sparse *sparse) {
    require(sparse->row_starts[0] == 0);
    for (size_t row = 0; row < sparse->rows; row++) {
        size_t first = sparse->row_starts[row], end = sparse->row_starts[row + 1];
        require(first <= end);
        for (size_t at = first; at < end; at++)
            require(sparse->entry_columns[at] < sparse->columns &&
                    (at == first || sparse->entry_columns[at - 1] < sparse->entry_columns[at]));
    }
}

static void read_with(const char *path, const InputChoices *choices) {
    BeTable table;
    ReadSummary account;
    Error error = {EXIT_DONE, ""};
    if (!input_read_as(path, choices, &table, &account, &error)) {
        require(error.status == EXIT_USAGE && strstr(error.message, path));
        return;
    }
    require(strstr(read_summary_line(&account, &table, table.label_column).text, path));
    if (table.sparse)
        check_sparse(table.sparse);
    else
        check_table(&table);
    input_free(&table);
}

/* A few bytes of Matrix Market may rightly ask for gigabytes, which is slow and shows nothing. */
static bool is_large_matrix(const uint8_t *data, size_t bytes) {
    size_t digits = 0;
    for (size_t i = 0; i < bytes && digits <= MAX_MATRIX_DIGITS; i++)
        digits = isdigit(data[i]) ? digits + 1 : 0;
    return digits > MAX_MATRIX_DIGITS && memchr(data, '%', bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    static CategoryName categories[] = {{"1", 1}, {"cat", 0}};
    static const FeatureNames features[] = {{"x", categories, COUNT_OF(categories), true},
                                            {.name = "a"}};
    static const InputChoices choices[] = {
        {0},
        {.takes_labels = true, .takes_sparse = true},
        {.columns = "2-,1", .label = "1", .header = HEADER_YES, .takes_labels = true},
        {.header = HEADER_NO, .marks = {';', ','}},
        {.features = features, .feature_count = COUNT_OF(features), .takes_labels = true},
    };
    if (is_large_matrix(data, bytes))
        return 0;
    int file = (int)syscall(SYS_memfd_create, "input", 0); /* glibc has it from 2.27 on */
    require(file >= 0 && write(file, data, bytes) == (ssize_t)bytes);
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        read_with(short_string("/proc/self/fd/%d", file).text, &choices[i]);
    close(file);
    return 0;
}
