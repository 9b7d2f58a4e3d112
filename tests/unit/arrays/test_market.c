/* Matrix Market, in each of its forms, as a dense table and as a sparse matrix. */
#include "io/arrays/sparse.h"
#include "reading.h"
#include "support/macros.h"

#define COORDINATE "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "

static void check_forms(void) {
    says(reads(COORDINATE "real general\n3 3 2\n1 1 2.5\n3 2 -4\n", "2.5 0 0/0 0 0/0 -4 0"),
         "3 rows of 3 columns; Matrix Market coordinate real general, 2 entries");
    reads_as(COORDINATE "integer symmetric\n2 2 2\n1 1 7\n2 1 -3\n", BE_I32, "7 -3/-3 0");
    reads_as(COORDINATE "integer general\n1 1 1\n1 1 5000000000\n", BE_I64, "5000000000");
    reads_as(COORDINATE "pattern general\n2 3 2\n2 3\n1 1\n", BE_I32, "1 0 0/0 0 1");
    reads(COORDINATE "pattern symmetric\n2 2 1\n1 2\n", "0 1/1 0");
    reads(COORDINATE "pattern skew-symmetric\n2 2 1\n2 1\n", "0 -1/1 0"); /* as SciPy has it */
    reads(COORDINATE "real skew-symmetric\n2 2 1\n2 1 1.5\n", "0 -1.5/1.5 0");
    reads(COORDINATE "real general\n1 2 0\n", "0 0");
    reads_as(ARRAY "real general\n2 3\n1\n2\n3\n0\n5\n6\n", BE_F64, "1 3 5/2 0 6");
    reads(ARRAY "integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", "1 2 3/2 4 5/3 5 6");
    reads(ARRAY "real skew-symmetric\n3 3\n1\n2\n3\n", "0 -1 -2/1 0 -3/2 3 0");
    reads(ARRAY "real skew-symmetric\n1 1\n", "0");
    says(reads(COORDINATE "real general\n1 2 3\n1 2 1\n1 1 5\n1 2 0.5\n", "5 1.5"), "1 repeated");
    reads(
        "\uFEFF%%matrixmarket MATRIX Coordinate Real General\r\n% a, b\r\n\r\n 1 2\t1 \r\n1 2 1E+1",
        "0 10");
    reads_with((InputChoices){.columns = "3,1"}, ARRAY "real general\n1 3\n4\n5\n6\n", "6 4");
}

static void check_refusals(void) {
    static const char *const cases[][2] = {
        {COORDINATE "complex general\n1 1 1\n1 1 1 2\n", "complex matrices are not supported"},
        {COORDINATE "real hermitian\n1 1 1\n1 1 1\n", "hermitian matrices are not supported"},
        {COORDINATE "real\n1 1 1\n1 1 1\n", "line 1: the Matrix Market banner has ''"},
        {ARRAY "pattern general\n1 1\n", "a pattern cannot be an array"},
        {"My matrix\n" ARRAY "real general\n1 1\n1\n", "must start with %%MatrixMarket"},
        {COORDINATE "real general\n", "the number of rows is missing"},
        {COORDINATE "real general\n0 2 0\n", "line 2: the number of rows is '0'"},
        {COORDINATE "real general\n3000000000 2 0\n", "from 1 to 2147483647"},
        {COORDINATE "real symmetric\n2 3 0\n", "must be square"},
        {COORDINATE "real general\n2 2 1\n0 1 5\n", "line 3: the row is '0'"},
        {COORDINATE "real general\n2 2 1\n1 3 5\n", "line 3: the column is '3'"},
        {COORDINATE "real general\n2 2 1\n1 1\n", "line 3: the value is missing"},
        {COORDINATE "real general\n2 2 1\n1 1 2,5\n", "line 3: '2,5' is not a number"},
        {COORDINATE "real general\n2 2 1\n1 1 1e999\n", "line 3: '1e999' is not a number"},
        {COORDINATE "integer general\n2 2 1\n1 1 2.5\n", "'2.5' is not an integer"},
        {COORDINATE "pattern general\n2 2 1\n1 1 2\n", "'2' is more than a line"},
        {COORDINATE "real general\n2 2 2\n1 1 5\n", "cut off after 1 of its 2 entries"},
        {COORDINATE "real general\n2 2 1\n1 1 5\n2 2 6\n", "line 4: the file goes on"},
        {COORDINATE "real general\n2 2 99999999999\n1 1 5\n", "too short for 99999999999"},
        {COORDINATE "real symmetric\n2 2 2\n2 1 5\n1 2 5\n",
         "line 4: a symmetric matrix lists one"},
        {COORDINATE "real skew-symmetric\n2 2 1\n1 1 5\n", "only zeros on its diagonal"},
        {COORDINATE "real general\n9000000 9000000 1\n1 1 5\n", "9000000 x 9000000 values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        is_refused(cases[i][0], cases[i][1]);
}

/* No memory would hold this one dense. */
static void check_sparse(void) {
    static const char content[] = COORDINATE "real symmetric\n2000000 2000000 4\n"
                                             "2000000 1 4\n2 1 3\n1 1 1\n2 1 -1\n";
    static const uint32_t columns[] = {0, 1, 1999999, 0, 0};
    static const double values[] = {1, 2, 4, 2, 4};
    BeTable table;
    Reading reading = {0};
    read_table(content, strlen(content), (InputChoices){.takes_sparse = true}, &table, &reading);
    if (!EXPECT_FOR(reading.error.message, reading.read))
        return;
    const Sparse *sparse = table.sparse;
    EXPECT(!table.values && table.rows == 2000000 && sparse_entries(sparse) == COUNT_OF(values));
    EXPECT(sparse->row_starts[1] == 3 && sparse->row_starts[2] == 4 &&
           sparse->row_starts[1999999] == 4);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        EXPECT(sparse->entry_columns[i] == columns[i] && sparse->entry_values[i] == values[i]);
    input_free(&table);
}

int main(void) {
    check_forms();
    check_refusals();
    check_sparse();
    return conclude();
}
