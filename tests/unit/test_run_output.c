/* A program's output passes if it is right, whatever its timings and its compiler, and only then.
 */
#include "expect.h"

#include "commands/try/program/output/comparison.h"
#include "support/macros.h"
#include "support/random.h"

#include <stdlib.h>

enum { THREADS = 2, WIDE_TEAM = 6, MOST_FILES = 4 };

static char folder[] = "run-output-XXXXXX";
static Error error;
static Tolerance tolerance = {1e-6, 0};
static int other_team = WIDE_TEAM;

typedef struct {
    OutputFile files[MOST_FILES];
    ShortString paths[MOST_FILES];
    size_t count;
} Run;

static void add_file(Run *run, const char *name, const void *content, size_t bytes) {
    ShortString *path = &run->paths[run->count];
    *path = short_string("%s/%p", folder, (void *)path);
    FILE *file = fopen(path->text, "wb");
    if (!file || fwrite(content, 1, bytes, file) != bytes || fclose(file) != 0)
        abort();
    run->files[run->count++] = (OutputFile){name, path->text};
}

static RunOutput output_of(Run *run) {
    return (RunOutput){run->files, run->count};
}

/* `again` is the baseline's build once more, and `tuned` has other flags. Both may be left out. */
enum { BASELINE, FOUND, AGAIN, TUNED, ROLES };

static OutputVerdict judge(Run runs[ROLES]) {
    OutputVerdict verdict = {0};
    RunOutput baseline = output_of(&runs[BASELINE]);
    ExpectedOutput *expected = expected_output_open(baseline, tolerance, &error);
    bool ok = expected;
    if (ok && runs[AGAIN].count)
        ok = expected_output_learn_variation(expected, baseline, output_of(&runs[AGAIN]), &error);
    if (ok && runs[TUNED].count)
        ok = expected_output_learn_rounding(expected, output_of(&runs[TUNED]), &error);
    ok = ok && expected_output_check(expected, output_of(&runs[FOUND]), THREADS, other_team,
                                     &verdict, &error);
    EXPECT_FOR(error.message, ok);
    expected_output_close(expected);
    return verdict;
}

static OutputVerdict judge_texts(const char *const texts[ROLES]) {
    Run runs[ROLES] = {0};
    for (int i = 0; i < ROLES; i++)
        if (texts[i])
            add_file(&runs[i], "stdout", texts[i], strlen(texts[i]));
    return judge(runs);
}

static void test_texts(void) {
    static const struct {
        const char *baseline, *right, *wrong, *again, *tuned;
    } cases[] = {
        {"", "\n", "oops\n", NULL, NULL},
        {"e = 1.23456789", "e=1.23456800\r\n", "e = 1.23457789", NULL, NULL},
        {"e 1.234", "e 1.235", "e 1.236", NULL, NULL},
        {"e 0.5", "e .5", "e 0.6", NULL, NULL},
        {"e 0.50000000", "e 5.E-1", "e .6", NULL, NULL},
        {"e 0.000", "e -0.000", "e 0.001", NULL, NULL},
        {"e 0.000000e+00", "e 1.95e-16", "e 1.95e-9", NULL, NULL},
        {"e 1.602e-19", "e 1.603e-19", "e 0", NULL, NULL},
        {"e 100", "e 99.99999", "e 101", NULL, NULL},
        {"found 123456789.", "found 123456789.", "found 123456788.", NULL, NULL},
        {"p 101325\np 0.5", "p 101326\np 0.5", "p 101327\np 0.5", NULL, NULL},
        {"18446744073709551615", "18446744073709551615", "18446744073709551614", NULL, NULL},
        {"sum 0x1f3a", "sum  0x1f3a", "sum 0x1f3b", NULL, NULL},
        {"md5 12345678e1", "md5 12345678e1", "md5 12345679e1", NULL, NULL},
        {"at 0x7ffd10", "at 0x55aa00", "in 0x7ffd10", "at 0x7ffd20", NULL},
        {"grid2 64x64", "grid2 64x64", "grid3 64x64", NULL, NULL},
        {"x 1.0", "x 1.0", "x NaN", NULL, "x NaN"},
        {"x 1.0", "x 1.0", "x -1.0", NULL, NULL},
        {"x Infinity", "x +inf", "x -Inf", NULL, NULL},
        {"x 1 T", "x 1 T", "x 1 F", NULL, NULL},
        {"PASSED", "PASSED", "FAILED", NULL, "FAILED"},
        {"a 1\nb 2\na 3", "b 2\na 1\na 3", "a 3\nb 2\na 1", NULL, NULL},
        {"a 1\na 2", "a 1\n\na 2", "a 1", NULL, NULL},
        {"a 1\na 2", "a 1\na 2", "a 1\na 2\na 2", NULL, NULL},
        {"id 0: 5\nid 1: 7", "id 1: 7\nid 0: 5", "id 1: 5\nid 0: 7", NULL, NULL},
        {"id 1\nid 0", "id 0\nid 1", "id 0\nid 0", NULL, NULL},

        /* What gfortran prints, and what flang does. */
        {"  1.0000000000000000E-100   1.0000000000000000E+020   100.00000000000000 0.1000-100",
         " 1.E-100 1.E+20 100. 1.E-101", " 1.E-100 1.E+20 101. 1.E-101", NULL, NULL},
        {" T F  (1.50000000,-0.250000000) end  123456.703  0.1000D+01",
         " T F (1.5,-.25) end 123456.7 1.", " T F (1.5,.25) end 123456.7 1.", NULL, NULL},
        {"1  Infinity  -Infinity  NaN  -0.00000", "1 Inf -Inf -nan -0.", "1 Inf -Inf 0. -0.", NULL,
         NULL},
        {"Note: The following floating-point exceptions are signalling: IEEE_DENORMAL\nSTOP done",
         "Fortran STOP: done\nIEEE arithmetic exceptions signaled: INEXACT\n",
         "Fortran STOP: diverged\n", NULL, NULL},
        {"&RUN\n X= 2*0.50000  , 1.00000 ,\n TO=\"a/b  \",\n /\nend",
         " &RUN X= .5 .5 1.,TO=a/b /\nend", " &RUN X= .5 1. 1.,TO=a/b /\nend", NULL, NULL},
        {"STOP 3\n", "Fortran STOP: code 3\n", "Fortran STOP: code 4\n", NULL, NULL},
        {"", "Fortran STOP\n", "Fortran STOP: early\n", NULL, NULL},

        /* Variation */
        {"0.00 s, e 2.500", "9.10 s, e 2.500", "0.00 s, e 2.600", "731.20 s, e 2.500", NULL},
        {"time 2.50", "time 2.50", "time 3.50", "time 2.50", NULL},
        {"1.2 s, e 7.00", "90 µs, e 7.00", "1.2 s, e 8.00", "88.1 s, e 7.00", NULL},
        {"0.12 PASSED", "0.01 PASSED", "0.12 FAILED", "9.50 PASSED", NULL},
        {"3 ms", "3 ms", "3 s", NULL, NULL},
        {"Sat Jan 2 11:30:41 e 5", "Sun Feb 7 00:00:01 e 5", "Sat Jan 2 11:30:41 e 7",
         "Mon Mar 9 11:30:42 e 5", NULL},
        {"pi 3.14150", "pi 3.14220", "pi 3.14400", "pi 3.14160", NULL},
        {"r 1.1e-15", "r 4.0e-14", "r 1.0e-3", "r 2.3e-15", NULL},
        {"at 10%\rat 70%\re 5", "e 5", "at 10%\re 7", "at 90%\re 5", NULL},
        {"in /tmp/aXq\ne 5", "in /tmp/Zz7k\ne 5", "in /tmp/aXq\nerror\ne 5", "in /tmp/pLw\ne 5",
         NULL},
        {"t 0: 1.50\nt 1: 2.50\nt 2: 3.50", "t 2: 3.50\nt 0: 1.50\nt 1: 2.50",
         "t 0: 2.50\nt 1: 1.50\nt 2: 3.50", "t 1: 2.50\nt 0: 1.50\nt 2: 3.50", NULL},

        /* Rounding */
        {"e 1.000000", "e 1.000090", "e 1.000200", NULL, "e 1.000010"},
        {"e 1.000000", "e 1.000900", "e 1.300000", NULL, "e 1.300000"},
        {"r 2.03e-50", "r 7.11e-48", "r 1.00e-30", NULL, "r 1.71e-50"},
        {"diff 7.275958e-12", "diff 8.185452e-12", "diff 8.200000e-10", NULL, NULL},
        {"off 0.1136868E-12", "off 0.7771561E-13", "off 0.7771561E-11", NULL, NULL},
        {"off 0.1170000E-12", "off 0.1170000E-12", "off 0.7771561E-13", NULL, NULL},
        {"diff 7.275958e-12", "diff 9.094947e-13", "diff 2.500000e-01", NULL, NULL},
        {"drift -1.953276e-16", "drift 3.906552e-16", "drift 1.953276e-10", NULL, NULL},
        {"drift -1.953276e-16", "drift 0.000000e+00", "drift -3.000000e-16", NULL, NULL},
        {"charge 1.602177e-19", "charge 1.602178e-19", "charge 3.204354e-19", NULL, NULL},
        {"r 1.1e-15", "r 9.0e-15", "r 1.0e-9", NULL, "r 2.3e-15"},
        {"u 1.0\nu 2e-8\nu 0.0", "u 1.0\nu 0.0\nu -3e-8", "u 1.0\nu 2e-8\nu 1e-4", NULL,
         "u 1.0\nu 1e-8\nu 0.0"},
        {"u 1e30\nu 1.000e-3", "u 1e30\nu 1.000e-3", "u 1e30\nu 1.010e-3", NULL,
         "u 1.0000001e30\nu 1.000e-3"},

        /* A wide team */
        {"2 threads", "6 threads", "5 threads", NULL, NULL},
        {"t 0\nt 1", "t 0\nt 1\nt 2\nt 3\nt 4\nt 5", "t 0\nt 1\nt 2", NULL, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *texts[ROLES] = {cases[i].baseline, cases[i].right, cases[i].again,
                                    cases[i].tuned};
        OutputVerdict verdict = judge_texts(texts);
        EXPECT_FOR(verdict.difference.text, verdict.is_same);
        texts[FOUND] = cases[i].wrong;
        EXPECT_FOR(cases[i].wrong, !judge_texts(texts).is_same);
    }
}

static void test_wording(void) {
    OutputVerdict verdict = judge_texts((const char *[ROLES]){"n 4\n\n  e  1.50 in 2.0 s\nm 1",
                                                              "n 4\n\n  e  1.75 in 0.1 s\nm 2",
                                                              "n 4\n\n  e  1.50 in 9.0 s\nm 1"});
    EXPECT_TEXT(verdict.difference.text,
                "stdout, line 3: 1.75 where the baseline has 1.50, in \"e 1.75 in 0.1 s\"");
    EXPECT(verdict.compared == 3 && verdict.varying == 1);
    EXPECT_TEXT(judge_texts((const char *[ROLES]){"a\ngood", "a\nbad\033"}).difference.text,
                "stdout, line 2: \"bad\" where the baseline has \"good\"");
    EXPECT_TEXT(judge_texts((const char *[ROLES]){"a\ndone", "a"}).difference.text,
                "stdout lacks the baseline's line 2: \"done\"");
}

/* Each file holds the first letter of its name. */
static OutputVerdict judge_names(const char *baseline, const char *found, const char *again) {
    ShortString lists[] = {short_string("%s", baseline), short_string("%s", found),
                           short_string("%s", again)};
    Run runs[ROLES] = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (char *rest = lists[i].text, *name; (name = strsep(&rest, " "));)
            add_file(&runs[i], name, name, 1);
    return judge(runs);
}

static void test_names(void) {
    EXPECT(judge_names("a b", "b a", "a b").is_same);
    EXPECT_TEXT(judge_names("a b", "a", "a b").difference.text, "b was not written");
    EXPECT_TEXT(judge_names("a", "a b", "a").difference.text,
                "b was written, which the baseline does not write");
    EXPECT(!judge_names("a b1", "a b2", "a b1").is_same);
    EXPECT(judge_names("a1.log b1.csv", "b9.csv a9.log", "a2.log b2.csv").is_same);
    EXPECT(!judge_names("a b1", "a c9", "a b2").is_same);
    EXPECT(!judge_names("a b1", "a", "a b2").is_same);
    EXPECT(judge_names("a c1 c2", "a", "a c1").is_same);
    EXPECT(judge_names("a c1", "a c1 c2 c3", "a c1 c2").is_same);

    OutputFile absent = {"stdout", "no/such/file"};
    EXPECT(!expected_output_open((RunOutput){&absent, 1}, tolerance, &error));
    EXPECT_FOR(error.message, strstr(error.message, "no/such/file"));
}

enum { ELEMENTS = 600 };

typedef struct {
    size_t width, offset; /* a width of 0 is text */
    bool is_swapped;
} Format;

static void add_array(Run *run, Format format, const double values[ELEMENTS], uint32_t stamp) {
    static char bytes[40 * ELEMENTS];
    size_t size = format.width ? 8 + format.offset : (size_t)sprintf(bytes, "took %u s\n", stamp);
    if (format.width)
        memcpy(bytes, (uint32_t[]){stamp, 0, ELEMENTS}, size);
    for (size_t i = 0; i < ELEMENTS; i++) {
        float single = (float)values[i];
        const char *from = format.width == 4 ? (const char *)&single : (const char *)&values[i];
        for (size_t j = 0; j < format.width; j++)
            bytes[size++] = from[format.is_swapped ? format.width - 1 - j : j];
        if (!format.width)
            size += (size_t)sprintf(bytes + size, "%.9g%c", values[i], i % 3 == 2 ? '\n' : ' ');
    }
    add_file(run, "field", bytes, size);
}

/* In any format and at any scale, rounding passes and one wrong element does not, though another
 * is far larger and the file has a timing. */
static void test_arrays(uint64_t seed) {
    static const Format formats[] = {{0, 0, false}, {4, 0, false}, {4, 4, true}, {8, 0, false},
                                     {8, 4, false}, {8, 0, true},  {8, 4, true}};
    static const double faults[] = {1.001, -1, 0, 4, 65536, NAN};
    Format format = formats[seed % COUNT_OF(formats)];
    double scale = pow(10, 9 * random_signed(seed, 0)), values[ROLES][ELEMENTS];
    double rounding = format.width == 4 ? 2e-7 : 1e-13;
    for (size_t i = 0; i < ELEMENTS; i++) {
        double value = i == 7 ? 1e30 : scale * random_signed(seed, 10 + i);
        for (size_t role = 0; role < ROLES; role++)
            values[role][i] = value * (1 + rounding * random_signed(seed + role, 1000 + i));
    }
    Run runs[ROLES] = {0};
    for (uint32_t role = 0; role < ROLES; role++)
        add_array(&runs[role], format, values[role], 100 + 50 * role);
    OutputVerdict verdict = judge(runs);
    EXPECT_FOR(verdict.difference.text, verdict.is_same && verdict.compared >= ELEMENTS);

    values[FOUND][random_bits(seed, 1) % ELEMENTS] *=
        faults[random_bits(seed, 2) % COUNT_OF(faults)];
    runs[FOUND].count = 0;
    add_array(&runs[FOUND], format, values[FOUND], 100);
    EXPECT_FOR(short_string("seed %d", (int)seed).text, !judge(runs).is_same);
}

static void test_fewer_threads(void) {
    static const char baseline[] = "threads: 2\nI am 0\nI am 1\ncells 3";
    other_team = 1;
    EXPECT(judge_texts((const char *[ROLES]){baseline, "threads: 1\nI am 0\ncells 3"}).is_same);
    EXPECT(!judge_texts((const char *[ROLES]){baseline, "threads: 1\nI am 0\ncells 1"}).is_same);
    EXPECT(!judge_texts((const char *[ROLES]){baseline, "threads: 1\ncells 3"}).is_same);
    other_team = 0;
    EXPECT(!judge_texts((const char *[ROLES]){"found 2", "found 0"}).is_same);
    other_team = WIDE_TEAM;
}

static void test_a_given_tolerance_holds_for_whole_numbers(void) {
    tolerance.of_whole_numbers = 1e-3;
    EXPECT(judge_texts((const char *[ROLES]){"inside 50000", "inside 50003"}).is_same);
    EXPECT(!judge_texts((const char *[ROLES]){"inside 50000", "inside 50100"}).is_same);
    EXPECT(!judge_texts((const char *[ROLES]){"sum 0x1f3a00", "sum 0x1f3a01"}).is_same);
    tolerance.of_whole_numbers = 0;
}

static bool same_bytes(const void *baseline, const void *found, size_t bytes, size_t found_bytes) {
    Run runs[ROLES] = {0};
    add_file(&runs[BASELINE], "data", baseline, bytes);
    add_file(&runs[FOUND], "data", found, found_bytes);
    return judge(runs).is_same;
}

static void test_bytes_that_are_no_reals(void) {
    uint32_t counts[2][ELEMENTS], hashes[2][ELEMENTS];
    float pairs[2][ELEMENTS];
    for (uint32_t i = 0; i < ELEMENTS; i++)
        for (uint32_t run = 0; run < 2; run++) {
            bool is_wrong = run == 1 && i == 300;
            counts[run][i] = 20000000 + i + is_wrong;
            hashes[run][i] = (uint32_t)random_bits(1, i) + is_wrong;
            pairs[run][i] = i % 2 ? 1.5F : is_wrong ? 5 : 0;
        }
    size_t bytes = sizeof counts[0];
    EXPECT(same_bytes(counts[0], counts[0], bytes, bytes));
    EXPECT(!same_bytes(counts[0], counts[0], bytes, bytes - 1));
    EXPECT(!same_bytes(counts[0], counts[1], bytes, bytes));
    EXPECT(!same_bytes(hashes[0], hashes[1], bytes, bytes));
    EXPECT(!same_bytes(pairs[0], pairs[1], bytes, bytes));
    EXPECT(!same_bytes("\0\1\2", "\0\1\3", 3, 3));
}

int main(void) {
    if (!mkdtemp(folder))
        return 1;
    test_texts();
    test_wording();
    test_fewer_threads();
    test_a_given_tolerance_holds_for_whole_numbers();
    test_names();
    test_bytes_that_are_no_reals();
    for (uint64_t seed = 0; seed < 700; seed++)
        test_arrays(seed);
    folder_delete(folder);
    return conclude();
}
