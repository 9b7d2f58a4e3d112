/* What is saved reads back bit for bit, and a failure leaves the old file whole. */
#include "../expect.h"
#include "io/arrays/input.h"
#include "io/arrays/output.h"
#include "support/files.h"
#include "support/macros.h"
#include "workloads/columns.h"

#include <float.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COUNT = 8 };
static Error error;

static void round_trip(const char *path, BeDtype dtype, const void *values, size_t columns) {
    BeTable table;
    if (!EXPECT_FOR(error.message,
                    output_write(path, dtype, values, COUNT, columns, &error) &&
                        input_read_as(path, &(InputChoices){0}, &table, &(ReadSummary){0}, &error)))
        return;
    uint64_t copy[COUNT] = {0};
    EXPECT(table.columns == (columns ? columns : 1) && table.rows * table.columns == COUNT);
    EXPECT(!columns_check(all_columns(&table), COUNT, dtype, ANY_VALUES));
    columns_copy(all_columns(&table), COUNT, dtype, copy);
    EXPECT_FOR(short_string("%s, %s", path, dtype_of(dtype)->name).text,
               memcmp(copy, values, COUNT * be_dtype_bytes(dtype)) == 0);
    input_free(&table);
}

static void check_name(const char *path) {
    for (size_t columns = 0; columns <= 4; columns += 4) {
        round_trip(path, BE_F32, (float[]){0.1F, -0.0F, 1e-45F, FLT_MAX, NAN, -INFINITY, 3, 1e20F},
                   columns);
        round_trip(path, BE_TF32, (float[]){0, 1, 2, 3, 0.5F, 0.25F, 6, 7}, columns);
        round_trip(path, BE_F64, (double[]){0.1, 1.0 / 3, 5e-324, DBL_MAX, NAN, INFINITY, -3, 1e15},
                   columns);
        round_trip(path, BE_U32, (uint32_t[COUNT]){UINT32_MAX, 7}, columns);
        round_trip(path, BE_I32, (int32_t[COUNT]){INT32_MIN, INT32_MAX}, columns);
        round_trip(path, BE_U64, (uint64_t[COUNT]){UINT64_MAX, UINT64_MAX - 1}, columns);
        round_trip(path, BE_I64, (int64_t[COUNT]){INT64_MIN, INT64_MAX}, columns);
    }
    size_t bytes = file_bytes(path);
    static const double many[4096];
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, usual.rlim_max});
    bool written = output_write(path, BE_F64, many, COUNT_OF(many), 0, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT(!written && file_bytes(path) == bytes && unlink(path) == 0);
}

int main(void) {
    char folder[] = "output-XXXXXX";
    signal(SIGXFSZ, SIG_IGN);
    EXPECT(mkdtemp(folder) != NULL);
    check_name(path_join(folder, "a.npy").text);
    check_name(path_join(folder, "a.CSV").text);
    EXPECT(!output_check_name("a.txt", &error) && error.status == EXIT_USAGE);
    EXPECT(!output_check_name(path_join(folder, "absent/a.npy").text, &error));
    EXPECT_FOR(error.message, strstr(error.message, "folder does not exist") != NULL);
    EXPECT(rmdir(folder) == 0); /* no temporary file is left */
    return conclude();
}
