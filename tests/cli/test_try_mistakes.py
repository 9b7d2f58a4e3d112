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


# What the text shows, and what a watched run does.
READ = [
    (file_with(FOR + "y[i] = z;"), r"mine.c:5:\d+: error"),
    (file_with(FOR + "x[i] = 1;"), r"mine.c:5:\d+: error.*(read-only|const)"),
    (file_with(FOR + "y[i] = expf(x[i]);"), r"mine.c:5:\d+: error.*expf"),
    ("void step(void) {}", "no function is marked"),
    ("", "no function is marked"),
    (file_with(FOR.replace("l for", "l\xa0for") + "y[i] = 1;"), "mine.c:4: .* no-break space"),
    (file_with("y[0] = 1;"), "mine.c:3: step has no parallel loop"),
    (file_with(FOR + "y[i] = 1;", clauses="wrok(y)"), "mine.c:2: 'wrok' is not understood"),
    (file_with(FOR + "y[i] = 1;", clauses="work(z)"), "'z' is none"),
    (file_with(FOR + "y[i] = 1;", clauses="set(a = 1)"), "no scalar parameter a"),
    (file_with(FOR + "y[i] = z[i];", parameters=", float *z"), "mine.c:3: how long is z"),
    (file_with(FOR + "y[i] = 1;", parameters=", float **z"), "z holds pointers"),
    (
        file_with(FOR + "y[i] = 1;", "struct s { int *p; };", "", ", struct s z[n]"),
        "z.p is a pointer",
    ),
    (
        file_with("float s = 0;" + "\n" + FOR + "s += x[i];"),
        r"mine.c:6: all iterations share s.*reduction",
    ),
    (file_with(FOR + "{ if (x[i] > 1) break; }"), "mine.c:5: .* cannot be left with break"),
    (file_with(FOR + "{ y[i] = 1; i++; }"), "changes its index"),
    (
        file_with("#pragma omp parallel for\nfor (int i = 1; i < n; i *= 2) y[i] = 1;"),
        "must follow",
    ),
    (file_with(FOR + "y[i] = g;", "float g;"), "mine.c:5: .* global variable g"),
    (file_with(FOR + "y[i] = rand();", "#include <stdlib.h>"), "mine.c:5: .* cannot call rand"),
    (file_with(FOR + "{\n#pragma omp critical\ny[0]++; }"), "mine.c:6: omp critical"),
    (file_with("int m = 0;\n" + FOR + "{\n#pragma omp critical\nm = i; }"), "omp critical"),
    (file_with("enum { P, Q = 9 };\n" + FOR + "y[i] = Q;"), "mine.c:4: .* uses Q; move"),
    (file_with("typedef float real;\n" + FOR + "y[i] = (real)1;"), "mine.c:4: .* uses real; move"),
    (
        file_with(FOR + "{ float _Complex z = x[i]; y[i] = (float)z; }"),
        "mine.c:5: .* complex types",
    ),
    (file_with(FOR + "y[i] = 1;", parameters=", float _Complex z[n]"), "z is complex"),
    (file_with(FOR + "y[i] = 1;", "typedef float _Complex C;", "", ", C z[n]"), "z is complex"),
    (
        file_with(FOR + "{\n#pragma omp atomic\ny[0] *= 2; }"),
        "mine.c:6: an atomic statement must add",
    ),
    (file_with(FOR + "y[i] = 1;", "void setup(int m) {}"), "m is none of those"),
    (file_with(FOR + "y[i] = 1;").replace("(n =", "(steps ="), "the size needs another name"),
    (
        file_with(
            "float w[2]; w[0] = 1;\n"
            + FOR.replace("l for", "l for firstprivate(w)")
            + "y[i] = w[0];"
        ),
        r"firstprivate\(w\) has no match",
    ),
    (
        file_with(
            "#pragma omp parallel\n{ float s = 0;\n"
            + FOR.replace("parallel ", "")
            + "s += x[i];\ny[0] = s; }"
        ),
        "all iterations share s.*reduction",
    ),
]
WATCHED = [
    (
        file_with(FROM_ONE + "y[i] = y[i - 1];"),
        r"mine.c:5: .* i = 2 reads y\[1\], which the iteration i = 1 writes",
    ),
    (
        file_with(FROM_ONE + "y[i - 1] = y[i];"),
        r"i = 2 writes y\[1\], which the iteration i = 1 reads",
    ),
    (file_with(FOR + "y[i / 2] += x[i];"), r"y\[0\].*omp atomic"),
    (
        file_with(FOR + "y[i + 1] = x[i];"),
        "mine.c:5: .* i = 15 writes out of bounds: element 16 of y",
    ),
    (file_with(FOR + "y[i] = x[i - 1];"), "reads out of bounds: element -1 of x"),
    (
        file_with(FOR + "z[i][n - i] = 1;", parameters=", float z[n][n]"),
        "mine.c:5: .* past the extent",
    ),
    (file_with(FOR + "y[i] = x[k[i]];", parameters=", const int k[n]"), "need a setup function"),
    (file_with(FOR + "((float *)x)[i] = y[i]++;"), r"writes to x\[0\], which is declared const"),
    (
        file_with(FOR + "y[i] = w[i];", clauses="work(w)", parameters=", float w[n]"),
        "before anything has",
    ),
    (
        file_with(FOR + "y[i] = next();", "int next(void) { static int s; return s++; }"),
        "static variable",
    ),
    (file_with("float t[n];\n" + FOR + "y[i] = t[i] = 1;"), "t, which lies in none"),
    (
        file_with(
            "float w[1] = {0}; fill(w);\n" + FOR + "y[i] = w[0];", "void fill(float *w) { *w = 2; }"
        ),
        "w, which lies in none",
    ),
    (file_with(FOR + "y[i] = x[i % 32 + 20];"), r"give that in from\("),
    (file_with(FOR + "y[i] = 1;\ny[n] = 1;"), "mine.c:6: .* host code writes out of bounds"),
    (file_with(FOR + "y[i] = a;", parameters=", float a"), "a has no value"),
    (file_with(FOR + "y[i] = 1;", clauses="work(y)"), "no answer to check"),
    (
        file_with(FOR + "y[i] = 1;", "void setup(int n, float y[n]) { y[n] = 0; }"),
        "setup writes outside y",
    ),
    (
        file_with(FOR + "y[i]++;", "void setup(float *y) { static int s; *y = s++; }"),
        "the same data",
    ),
    (
        file_with(
            FOR.replace("for\n", "for collapse(2)\n") + "for (int j = 0; j < n; j++) y[i]++;"
        ),
        r"i = 0, j = 1 reads y\[0\]",
    ),
]


class Mistakes(TryCase):
    def refused(self, text, cause, *arguments, status=2):
        done = self.on_cpu(self.write(text), *arguments, status=status)
        self.assertRegex(" ".join(done.stderr.split()), cause)
        self.assertEqual(done.stdout, "")

    def test_named_before_any_timing(self):
        for text, cause in READ + WATCHED:
            with self.subTest(cause):
                self.refused(text, cause)

    def test_a_dependence_that_only_the_large_size_has(self):
        """The first thread is held up, so that the second passes it even on a busy machine."""
        delay = "float late = 0; for (int k = 0; i == 4000000 && k < 3e7; k++) "
        delay += "late = late * late / 2 + x[i] / 8;"
        text = file_with(FOR + "{" + delay + "y[i] = i > 7e6 ? y[4000000] + 1 : late; }")
        done = self.on_cpu(self.write(text), "--size=12e6", "--threads=2", "--budget=60s", status=1)
        self.assertRegex(" ".join(done.stderr.split()), r"y\[\d+\] came out as .* in order")

    def test_a_sum_that_cancels_needs_an_absolute_allowance(self):
        text = """#pragma breakeven size(n = 9999) {}
            double net(int n, const double u[n]) {{
                double total = 0;
            #pragma omp parallel for reduction(+: total)
                for (int i = 0; i < n; i++) total += (u[(i + 1) % n] - u[i]) / 3;
                return total;
            }}"""
        done = self.on_cpu(self.write(text.format("")), "--threads=2", status=1)
        self.assertIn("absolute(...)", done.stderr)
        self.on_cpu(self.write(text.format("absolute(1e-12)")), "--threads=2")

    def test_a_result_that_is_nan(self):
        self.refused(file_with(FOR + "y[i] = (x[i] - x[i]) / 0;"), "mostly NaN", status=1)

    def test_a_hang_is_stopped(self):
        text = file_with(FOR + "while (x[i] > 0) y[i]++;")
        self.refused(text, "was stopped after", "--call-limit=1s", status=1)

    def test_files_that_are_no_c(self):
        (self.folder / "wide.c").write_text(file_with(""), encoding="utf-16")
        self.assertIn("UTF-16", self.on_cpu("wide.c", status=2).stderr)
        self.assertIn("try reads C", self.on_cpu(self.write("end", "a.F90"), status=2).stderr)
        self.assertIn("cannot read", self.on_cpu("absent.c", status=2).stderr)
        self.assertIn("cannot start", self.on_cpu(self.write(""), status=1, CC="absent").stderr)


unittest.main()
