/* One table, as people and spreadsheets save it, always reads the same or names the cause. */
#include "expect.h"
#include "inputs/input.h"

#include <stdlib.h>
#include <unistd.h>

static const double wanted[] = {1.5, -2, 30, 0, 4, 5.25, 6e3, 1};

static bool read_bytes(const char *content, size_t bytes, BeTable *table, Error *error) {
    char path[] = "input-XXXXXX";
    int file = mkstemp(path);
    EXPECT(file >= 0 && write(file, content, bytes) == (ssize_t)bytes && close(file) == 0);
    bool read = input_read(path, table, error);
    unlink(path);
    return read;
}

static void reads_the_same(const char *content, size_t bytes) {
    BeTable table = {0};
    Error error = {EXIT_DONE, ""};
    bool read = read_bytes(content, bytes, &table, &error);
    if (!EXPECT_FOR(error.message, read))
        return;
    bool fits = table.rows == 2 && table.columns == 4;
    for (size_t i = 0; i < COUNT_OF(wanted) && fits; i++)
        fits = be_number_at(table.values, table.dtype, i) == wanted[i];
    EXPECT_FOR(content, fits);
    input_free(&table);
}

static void is_refused(const char *content, const char *cause) {
    BeTable table;
    Error error = {EXIT_DONE, ""};
    EXPECT_FOR(content,
               !read_bytes(content, strlen(content), &table, &error) && error.status == EXIT_USAGE);
    EXPECT_FOR(error.message, strstr(error.message, cause) != NULL);
}

int main(void) {
    static const char *const forms[] = {
        "1.5,-2,30,0\n4,5.25,6e3,1\n",
        "1.5,-2,30,0\r\n4,5.25,6e3,1",
        "1.5,-2,30,0\r4,5.25,6e3,1\r",
        "\uFEFFa,b,c,label\n1.5,-2,30,0\n4,5.25,6e3,1\n",
        "Digits, 2024\n\na;b;c;label\n1,5;-2;30;0\n;;;\n4;5,25;6000;1\n\n",
        "sep=;\n1,5;-2;30;0\n4;5,25;6E+03;1\n",
        "1.5\t-2\t30\t0\n4\t5.25\t6e3\t1\n",
        "# from savetxt\n1.5e+00 -2.0 30 0\n  4   5.25 6e3 1 \n",
        "\"1.5\", \"-2\" ,30,0,\n4 , 5.25,6e3,1,\n",
        "\"1,5\",−2,30,0\n4,\"5,25\",6e3,1\n",
        ",0,1,2,3\n0,1.5,-2,30,0\n1,4,5.25,6e3,1\n",
        "0,1,2,3\n1.5,-2,30,0\n4,5.25,6e3,1\n",
        "Unnamed: 0,a,b,c,label\n0,1.5,-2,30,0\n1,4,5.25,6e3,1\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        reads_the_same(forms[i], strlen(forms[i]));

    char utf16[128] = "\xFF\xFE";
    for (size_t i = 0; forms[1][i]; i++)
        utf16[2 + 2 * i] = forms[1][i];
    reads_the_same(utf16, 2 + 2 * strlen(forms[1]));

    is_refused("", "no rows of numbers");
    is_refused("a,b\n", "no rows of numbers");
    is_refused("1,2,3\n4,5\n", "line 2: 2 cells");
    is_refused("1,2,3\n4,5,6,7\n", "line 2: 4 cells");
    is_refused("1,2,o\n4,5,6\n", "line 1, column 3: 'o' is not a number");
    is_refused("1,2\n\n3,0x10\n", "line 3, column 2");
    is_refused("1,2\n3,\"4\n", "never closed");
    is_refused("1.234;5\n1,5;6\n", "may separate thousands");
    is_refused("\"1,234\",5\n7,6\n", "thousands separator");
    return conclude();
}
