/* One table, as people and spreadsheets save it, always reads the same or names the cause. */
#include "support/macros.h"
#include "unit/arrays/reading.h"

static void reads_the_same(const char *content, size_t bytes) {
    Reading reading = read_bytes(content, bytes, (InputChoices){.label = "none"});
    EXPECT_FOR(reading.error.message, reading.read);
    EXPECT_FOR(content, same(reading.values, "1.5 -2 30 0/4 5.25 6000 1"));
}

static void check_types(void) {
    reads_as("1\n-2147483648\n", BE_I32, "1/-2147483648");
    reads_as("1\n4294967295\n", BE_U32, "1/4294967295");
    reads_as("-1\n2147483648\n", BE_I64, "-1/2147483648");
    reads_as("9007199254740993\n-9223372036854775808\n", BE_I64,
             "9007199254740993/-9223372036854775808");
    reads_as("9223372036854775807,\n7,\n", BE_I64, "9223372036854775807/7");
    reads_as("18446744073709551615\n3\n", BE_U64, "18446744073709551615/3");
    reads_as("18446744073709551616\n3\n", BE_F64, "1.844674407e+19/3");
    reads_as("1\n2.0\n", BE_F64, "1/2");
    reads_as("1\n-0\n-inf\n", BE_F64, "1/-0/-inf");
    reads_as("a,b\nTrue,FALSE\n", BE_I32, "1 0");
    is_refused("9007199254740993\nNA\n", "line 2: a missing value needs f64");
    is_refused("1\n1e999\n", "line 2, column 1");
}

static void check_missing_values(void) {
    reads_as("x\n\"\"\n1\n\nNA\n\"\"\n2\n", BE_F64, "nan/1/nan/nan/2");
    reads_as("NA\n1\n", BE_F64, "nan/1");
    reads_as("NA,NA,NA\n1,2,3\n", BE_F64, "nan nan nan/1 2 3");
    reads_as("a,b,c\nNA,,<NA>\n1,2,3\n", BE_F64, "nan nan nan/1 2 3");
    reads_as(",,5\n1,2,3\n", BE_F64, "nan nan 5/1 2 3");
    reads_as("5,,\n1,2,3\n", BE_F64, "5 nan nan/1 2 3");
    reads_as("a,b\n1,\n2,\n", BE_F64, "1 nan/2 nan");
    reads_as("5,6,,\n1,2\n\"\"\n3,4,\n", BE_I32, "5 6/1 2/3 4");
    reads_as("#N/A,1\n2,3\n", BE_F64, "nan 1/2 3");
    is_refused("1,2\n#DIV/0!,3\n", "line 2, column 1");
    is_refused("a,b\n-,-\n1,2\n", "line 2: this may be part of the heading");
    is_refused("My keys\n\"\"\n1\n", "line 2: this may be part of the heading");
}

static void check_headings(void) {
    reads_as("\"\",\"x\"\n\"1\",5\n\"2\",NA\n", BE_F64, "5/nan");
    reads_as("\"\",\"x\"\n\"Fiat 128\",5\n\"Volvo\",6\n", BE_I32, "5/6");
    reads_as("\"x\" \"class\"\n\"1\" 5 0\n\"2\" 6 1\n", BE_I32, "5 *0/6 1");
    reads_as("x\ty\ngene\t5\t0\nother\t6\t1\n", BE_I32, "5 0/6 1");
    reads_as(",Unnamed: 0,label,x\n0,0,1,5\n1,1,0,6\n", BE_I32, "*1 5/0 6");
    reads_as(",0\n0,1.5\n1,2.5\n", BE_F64, "1.5/2.5");
    reads_as("label,0,1\n1,5,6\n", BE_I32, "*1 5 6");
    reads_as("0,1,2,3,y\n1,5,6,7,8\n", BE_I32, "1 5 6 7 8");
    reads_as("Digits, 2024\n5,6,7\n", BE_I32, "5 6 7");
    reads_as("0,1,2,3\n4,5,6,7\n", BE_I32, "0 1 2 3/4 5 6 7");
    reads_as("0,1\n1,0\n", BE_I32, "0 1/1 0");
    reads_as("sep=;\nx\n1,5\n2,05\n", BE_F64, "1.5/2.05");
    reads_as("sep=,\n1,5\n2,05\n", BE_I32, "1 5/2 5");
    is_refused("0,1\n0.5,0.25\n", "line 1: this may be part of the heading");
    is_refused("0,1,2,3\n3,1,0,2\n", "line 1: this may be part of the heading");
    is_refused(",0\n7,1.5\n", "line 1: this may be part of the heading");
    is_refused("x\n1,5\n2,25\n", "line 2: this may be one number or two");
    is_refused("1,5\n2,05\n", "line 1: this may be one number or two");
    is_refused("1,5\n2\n", "--decimal ,");
    is_refused("1,o\n4,5\n", "line 1: this may be part of the heading");
    is_refused("12%\n4\n", "line 1: this may be part of the heading");
    is_refused("#REF!\n4\n", "line 1: this may be part of the heading");
    is_refused("name,x\nsetosa,1\n", "line 2, column 1: 'setosa'");
    is_refused("a,b\n1,5,6\n7,8,9\n", "line 1: the rows are wider");
    is_refused("a;b\n1.234,5;6\n", "without thousands separators");
}

static void check_titles_and_units(void) {
    says(reads("Report\nMade 2024-01-02\n\nt,mass\ns,kg\n1,2\n", "1 2"),
         "Read it: 1 row of 2 columns; separator ','; header in line 4; skipped lines 1-3,5; no "
         "label column.");
    reads("Report\n2024-01-02\n\nv\n5\n", "5");
    reads("Digits\nv\n5\n", "5");
    reads("My data\n1 2.5 3\n4 5 6\n", "1 2.5 3/4 5 6");
    reads("Digits, from UCI\n1,2,3,4,5\n", "1 2 3 4 5");
    reads("2nd_dose\n5\n", "5");
    is_refused("5mph\n5\n", "line 1: this may be part of the heading");
    reads("Report\n5,\n6,7\n", "5 nan/6 7");
    reads("1st,2nd\n5,6\n", "5 6");
    reads("########\n# by hand\n########\n5\n#6\n7\n", "5/7");
}

static void check_spoilt_rows(void) {
    static const char *const cells[] = {
        "<0.1", "$5",   "R$5",   "USD 5.20", "€5",       "5 €",      "5 kg",
        "12%",  "–",    "—",     "(5)",      "#WERT!",   "#¡VALOR!", "#NV",
        "#N/D", "#Н/Д", "#####", "#SPILL!",  "#NOMBRE?", "#ЗНАЧ!",   "#GETTING_DATA",
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const char *cell = cells[i];
        is_refused(short_string("v\n%s\n2.5\n", cell).text, "line 2");
        is_refused(short_string("v\n%s\n%s\n2.5\n", cell, cell).text, "line 2");
        is_refused(short_string("a;b\n%s;%s\n1;2\n", cell, cell).text, "line 2");
        is_refused(short_string("a;b\n%s;5\n1;2\n", cell).text, "line 2");
        is_refused(short_string("a;b\n%s;\n1;2\n", cell).text, "line 2");
        is_refused(short_string("a;b\n1;2\n%s;5\n3;4\n", cell).text, "line 3");
        is_refused(short_string("1\n%s\n3\n", cell).text, "line 2");
    }
    says(reads("a,b\n1,\n,\n\n3,4\n,\n", "1 nan/3 4"), "dropped empty or comment lines 3-4,6");
}

static void check_last_lines(void) {
    says(reads("day,level\n1,2.5\n2,3.5", "1 2.5/2 3.5"), "header in line 1; no label column.");
    says(reads("5", "5"), "no header; no label column.");
    says(reads("5\r\n6\r\n# the end", "5/6"), "dropped empty or comment line 3;");
    says(reads("a,b\n5,6\n\n,", "5 6"), "dropped empty or comment lines 3-4;");
}

static void check_cut_numbers(void) {
    static const char *const files[] = {
        "price\n1,234.50\n2,500.10\n",     "price\n1 234.50\n7 250.99\n",
        "price\n1,234,567\n2,500,100\n",   "price\n$1,234.50\n$2,500.10\n",
        "n,price\n1,1,234.5\n2,2,500.1\n", "price\n\n1,234.50\n2,500.10\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        is_refused(files[i], "thousands separators");
    is_refused("price\n999.5\n1,234.50\n", "line 3: 2 cells");
    is_refused("price\n1,234.50\n999.5\n", "line 3: 1 cell");
    is_refused("a,b\n1,5,2,25\n", "line 1: the rows are wider");
}

static void check_indexes(void) {
    says(reads(",2021,2022\n0,1.5,2.5\n1,4.5,5.5\n", "1.5 2.5/4.5 5.5"), "left out column 1");
    reads(",10,20\n0,1.5,2.5\n1,4.5,5.5\n", "1.5 2.5/4.5 5.5");
    reads(",2021,2022\nMali,1.5,2.5\n", "1.5 2.5");
    reads("a,b\n0,1.5,2.5\n1,4.5,5.5\n", "1.5 2.5/4.5 5.5");
    reads("\"x\"\n\"1\",\"5\"\n\"2\",\"6\"\n", "5/6");
    reads("a\n0,1.5\n1,4.5\n", "1.5/4.5");
    reads("2021,2022\n0,1.5,2.5\n1,4.5,5.5\n", "1.5 2.5/4.5 5.5");
    reads("\"x\" \"y\"\n\"3\" 5 0\n\"7\" 6 1\n", "5 0/6 1");
    is_refused("2021,2022\n1.5,2.5\n", "line 1: this may be part of the heading");
    is_refused("a,b\n0,1.5,\n1,4.5,5.5\n", "line 3: 3 cells");
}

static void check_other_formats(void) {
    reads_as("0.5,'0'\n2.5,'1'\n", BE_F64, "0.5 0/2.5 1");
    is_refused("1 1:0.5 3:2\n0 2:1.5\n", "libsvm");
    is_refused("# by hand\n-1 qid:3 1:0.5\n", "libsvm");
    is_refused("\x08\x0A\x12\x08skl2onnx", "an ONNX model");
    is_refused("1 12:30:05\n2 12:31:05\n", "line 1, column 2");
}

int main(void) {
    check_titles_and_units();
    check_spoilt_rows();
    check_last_lines();
    check_cut_numbers();
    check_indexes();
    check_other_formats();
    check_types();
    check_missing_values();
    check_headings();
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
