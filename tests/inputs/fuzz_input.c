/* Reads any bytes as an input file. They are refused as bad input, or give a sound table that
 * converts to other types without loss. The first bytes choose the parser, so each is fuzzed by
 * starting from its own folder of corpus/. */
#include "fuzz_input.h"

#include "inputs/input.h"
#include "support/text.h"
#include "workloads/columns.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    int file = memfd_create("input", 0);
    require(file >= 0 && write(file, data, bytes) == (ssize_t)bytes);
    Short path = short_text("/proc/self/fd/%d", file);
    BeTable table;
    Error error = {EXIT_DONE, ""};
    if (input_read(path.text, &table, &error)) {
        check_table(&table);
        input_free(&table);
    } else {
        require(error.status == EXIT_USAGE && strstr(error.message, path.text));
    }
    close(file);
    return 0;
}
