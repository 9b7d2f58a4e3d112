"""A mistake in a file of loops is named, at the user's line, and gets no timing."""

import unittest

from try_case import TryCase

FOR = "#pragma omp parallel for\nfor (int i = 0; i < n; i++) "
FROM_ONE = FOR.replace("= 0", "= 1")


def file_with(body, before="", clauses="", parameters=""):
    """The body's first line is the fourth."""
    return (
        f"{before}\n#pragma breakeven size(n = 100) {clauses}\n"
        f"void step(int n, const float x[n], float y[n]{parameters}) {{\n{body}\n}}\n"
    )


# What the signature shows, and what a watched run does.
READ = [
    (file_with(FOR + "y[i] = z;"), r"mine.c:5:\d+: error"),
    (file_with(FOR + "x[i] = 1;"), r"mine.c:5:\d+: error.*(read-only|const)"),
    (file_with(FOR + "y[i] = expf(x[i]);"), r"mine.c:5:\d+: error.*expf"),
    ("void step(void) {}", "no function is marked"),
    ("", "no function is marked"),
    (file_with("y[0] = 1;"), "mine.c:3: step has no parallel loop"),
    (file_with(FOR + "y[i] = 1;", clauses="wrok(y)"), "mine.c:2: 'wrok' is not understood"),
    (file_with(FOR + "y[i] = 1;", clauses="work(z)"), "'z' is none"),
    (file_with(FOR + "y[i] = 1;", clauses="set(a = 1)"), "no scalar parameter a"),
    (
        file_with(FOR + "y[i] = z[i];", parameters=", float *z, float w[]"),
        r"mine.c:3: how long are z and w\? .* z\[n\] .* the whole program",
    ),
    (
        "#pragma breakeven size(n = 9)\nvoid f(float *y, int n) {}",
        "make n the first parameter",
    ),
    ("#pragma breakeven size(n = 9)\nvoid f(float y[n], int n) {}", "must come before that array"),
    (file_with(FOR + "y[i] = 1;", parameters=", float **z"), "z holds pointers"),
    (
        file_with(FOR + "y[i] = 1;", "struct s { int *p; };", "", ", struct s z[n]"),
        "z.p is a pointer",
    ),
    (file_with(FOR + "{ if (x[i] > 1) break; }"), r"mine.c:5:\d+: error.*break"),
    (
        file_with("#pragma omp parallel for\nfor (int i = 1; i < n; i *= 2) y[i] = 1;"),
        r"mine.c:5:\d+: error.*increment",
    ),
    (file_with(FOR + "y[i] = 1;", parameters=", float _Complex z[n]"), "z is complex"),
    (file_with(FOR + "y[i] = 1;", "typedef float _Complex C;", "", ", C z[n]"), "z is complex"),
    (file_with(FOR + "y[i] = 1;", "void setup(int m) {}"), "m is none of those"),
    (file_with(FOR + "y[i] = 1;").replace("(n =", "(steps ="), "the size needs another name"),
    (
        file_with("#pragma acc kernels\nfor (int i = 0; i < n; i++) y[i] = 1;"),
        "mine.c:4: `acc kern",
    ),
]

# One file has them all, as `case` chooses, since each file takes a build.
WATCHED = [
    (FROM_ONE + "y[i] = y[i - 1];", r"has a race on `y`"),
    (FROM_ONE + "y[i - 1] = y[i];", r"has a race on `y`"),
    (FOR + "y[i / 2] += x[i];", r"has a race on `y`"),
    (FOR + "s += x[i];\ny[0] = s;", r"has a race on `s`.*reduction"),
    (FOR + "for (j = 0; j < n; j++) z[i][j] = x[j];", r"has a race on `j`.*private"),
    (FOR.replace("omp parallel for", "acc parallel loop") + "s = s + x[i];\ny[0] = s;", "on `s`"),
    (FOR + "y[i] = next();", r"has a race on `count`"),
    (
        FOR.replace("for\n", "for collapse(2)\n") + "for (int m = 0; m < n; m++) y[i]++;",
        r"has a race on `y`",
    ),
    (
        FOR.replace("for\n", "for private(s)\n") + "{ if (i % 5 == 0) s = x[i]; y[i] = s; }",
        r"private variable `s`",
    ),
    (
        "#pragma omp parallel\n{\n"
        + FOR.replace("parallel for", "for nowait")
        + "y[i] = x[i];\n"
        + FOR.replace("parallel ", "")
        + "z[i][0] = y[n - 1 - i];\n}",
        r"has a race on `y`.*nowait",
    ),
    (FOR + "y[i + 1] = x[i];", r"i = 15 writes out of bounds: element 16 of y"),
    (FOR + "y[i] = x[i - 1];", "reads out of bounds: element -1 of x"),
    (FOR + "z[i][n - i] = 1;", "i = 0 .* past the extent"),
    (FOR + "y[i] = x[k[i]];", "need a setup function"),
    (FOR + "((float *)x)[i] = y[i]++;", r"writes to x\[0\], which is declared const"),
    (FOR + "y[i] = w[i];", "before anything has"),
    (FOR + "y[i] = x[i % 32 + 20];", r"give that in from\("),
    (FOR + "y[i] = 1;\ny[n] = 1;", "host code writes out of bounds"),
    ("if (n < 99) exit(3);\n" + FOR + "y[i] = 1;", r"16, host code calls exit\(3\).*from"),
    ("if (x[0] > 9)\n" + FOR + "y[i] = 1;", "the loop never runs"),
]
ALONE = [
    (file_with(FOR + "y[i] = a;", parameters=", float a"), "a has no value"),
    (file_with(FOR + "y[i] = 1;", clauses="work(y)"), "no answer to check"),
    (
        file_with(FOR + "y[i] = 1;", "void setup(int n, float y[n]) { y[n] = 0; }"),
        "setup writes outside y",
    ),
    (
        file_with(FOR + "y[i]++;", "long clock(void); void setup(float *y) { *y = clock(); }"),
        "the same data",
    ),
    (file_with(FOR + "y[i] = getpid();", "int getpid(void);"), "mine.c:4: the loop calls getpid"),
    (
        file_with(FOR + "y[i] = 1;\nelsewhere();", "void elsewhere(void);"),
        "^[^/]*mine.c does not link: undefined symbol: elsewhere",
    ),
]


class Mistakes(TryCase):
    def refused(self, text, cause, *arguments, status=2):
        file = self.folder / "mine.c"
        if not file.exists() or file.read_text(encoding="utf-8") != text:
            self.write(text)
        done = self.on_cpu(file.name, *arguments, status=status)
        self.assertRegex(" ".join(done.stderr.split()), cause)
        self.assertEqual(done.stdout, "")

    def test_named_before_any_timing(self):
        for text, cause in READ + ALONE:
            with self.subTest(cause):
                self.refused(text, cause)

    def test_found_by_running_it_and_named_at_their_line(self):
        body, lines = "int j; float s = 0;\n", []
        for number, (code, _) in enumerate(WATCHED):
            first = 5 + body.count("\n")
            body += f"if (which == {number}) {{\n{code}\n}}\n"
            lines.append("|".join(map(str, range(first, 3 + body.count("\n")))))
        before = "void exit(int); int next(void) { static int count; return count++; }"
        parameters = ", int which, float z[n][n], const int k[n], float w[n]"
        text = file_with(body, before, "work(w)", parameters)
        for number, (_, cause) in enumerate(WATCHED):
            with self.subTest(cause):
                place = (
                    "" if "never" in cause or "exit" in cause else f"mine.c:({lines[number]}): .*"
                )
                self.refused(text, place + cause, f"--set=which={number}")

    def test_a_dependence_that_only_the_timed_size_has_on_any_number_of_threads(self):
        text = file_with(FOR + "y[i] = i > 2e6 ? y[1500000] + 1 : x[i];")
        self.refused(
            text, "at size 3000000, the loop has a race on `y`", "--size=3e6", "--threads=1"
        )

    def test_rounding_is_no_mistake(self):
        """A sum that cancels, an orbit that is chaotic, and a pixel that is exactly whole."""
        text = """#pragma breakeven size(n = 9999) steps(60)
            double f(int n, const double u[n], float r[n], const unsigned char rgb[n][3],
                     unsigned char grey[n]) {
                double total = 0;
            #pragma omp parallel for reduction(+: total)
                for (int i = 0; i < n; i++) {
                    float v = r[i] / 1.7f;
                    r[i] = 1.7f * (3.9f * v - 3.9f * v * v);
                    total += (u[(i + 1) % n] - u[i]) / 3;
                    grey[i] = 0.299 * rgb[i][0] + 0.587 * rgb[i][1] + 0.114 * rgb[i][2];
                }
                return total;
            }"""
        self.on_cpu(self.write(text), "--threads=2")

    def test_a_large_value_hides_no_error_and_a_failed_check_gets_no_speed_up(self):
        """Each thread has its own seed, so the serial variant differs from the others."""
        text = file_with(
            "#pragma omp parallel\n{ unsigned seed = 1;\n"
            + FOR.replace("parallel ", "")
            + "{ seed = seed * 1103515245u + 12345; y[i] = x[i] > 1.4f ? 1e30f : seed >> 8; } }"
        )
        self.refused(text, r"y\[\d+\] came out as", "--threads=2", "--budget=60s", status=1)

    def test_data_on_the_heap_that_each_call_changes_is_named(self):
        before = "#include <stdlib.h>\nfloat *u; void setup(int n) { u = calloc(n, 4); }"
        text = file_with(FOR + "y[i] = ++u[i];", before)
        self.refused(text, "changes memory that setup has allocated", status=1)

    def test_a_crash_names_the_users_file(self):
        text = file_with(FOR + "y[i] = 1;\n__builtin_trap();")
        self.refused(text, "breakeven: mine.c crashed with", status=1)

    def test_a_result_that_is_nan_or_infinite(self):
        text = file_with(FOR + "y[i] = a / (x[i] - x[i]);", parameters=", float a")
        self.refused(text, "mostly NaN", "--set=a=0", status=1)
        self.refused(text, "all infinite", "--set=a=1", status=1)

    def test_a_hang_is_stopped(self):
        text = file_with(FOR + "while (x[i] > 0) y[i]++;")
        self.refused(text, "mine.c was stopped after", "--call-limit=1s", status=1)

    def test_files_that_are_no_c(self):
        (self.folder / "wide.c").write_text(file_with(""), encoding="utf-16")
        self.assertIn("UTF-16", self.on_cpu("wide.c", status=2).stderr)
        self.assertIn("try reads C", self.on_cpu(self.write("end", "a.F90"), status=2).stderr)
        self.assertIn("cannot read", self.on_cpu("absent.c", status=2).stderr)
        self.assertIn("cannot start", self.on_cpu(self.write(""), status=1, CC="absent").stderr)


unittest.main()
