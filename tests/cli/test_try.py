"""`try` on the CPU: the command, its cache, its inputs, and what it leaves."""

import json
import os
import shutil
import unittest

from blackbox import NO_GPU, rows_of
from try_case import EXAMPLES, LOOPS, NVCC, TryCase

PRODUCT = """
#pragma breakeven size(n = 40) set(m = 5, shift = 0) input(a, x)
void product(int n, int m, double shift, const double x[m], const double a[n][m], double y[n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        y[i] = shift + OFFSET;
        for (int j = 0; j < m; j++)
            y[i] += a[i][j] * x[j];
    }
}
"""


class Try(TryCase):
    def answer(self, *arguments, **options):
        return json.loads(self.on_cpu(*arguments, "--format=json", **options).stdout)

    def saved(self, *arguments):
        self.on_cpu(*arguments, "--save-output", "out.csv")
        return [float(line) for line in (self.folder / "out.csv").read_text().split()]

    def test_new_writes_a_file_that_works_and_gives_asks_keys(self):
        self.assertIn(" try blur.c", self.breakeven("new", "blur.c").stdout)
        answer = self.answer("blur.c", "--set", "n=1000")
        self.assertEqual((answer["workload"], answer["size"]), ("blur", 1000))
        self.assertEqual(answer["verdict"], "no-gpu")
        self.assertGreater(answer["estimated"][0]["estimated_gpu_s"], 0)
        self.assertEqual(set(answer), set(self.json("ask", "dot", "--size=9", "--budget=0.1s")))
        self.write("mine", "blur.c")
        self.assertIn("exists already", self.breakeven("new", "blur.c", status=2).stderr)
        self.assertEqual((self.folder / "blur.c").read_text(), "mine")

    def test_only_a_change_is_compiled_again(self):
        self.write("#define OFFSET 0\n", "offset.h")
        file = self.write('#include "offset.h"\n' + PRODUCT, 'it\'s $(a) "dot".c')
        self.assertIn("Compiling", self.on_cpu(file).stderr)
        self.assertNotIn("Compiling", self.on_cpu(file, "--size=7", "--set=shift=1").stderr)
        first = self.saved(file)
        self.write("#define OFFSET 100\n", "offset.h")
        for before, after in zip(first, self.saved(file), strict=True):
            self.assertAlmostEqual(after, before + 100)
        self.assertEqual({p.suffix for p in (self.folder / "cache/breakeven").iterdir()}, {".so"})

    def test_inputs_and_scalars(self):
        file = self.write("#define OFFSET 0\n" + PRODUCT, "dot.c")
        inputs = ["--input", self.write("a,b\n1,2\n3,4\n5,6\n", "a.csv")]
        inputs += ["--input", self.write("10\n100\n", "x.csv")]
        self.assertEqual(self.saved(file, *inputs, "--set=shift=-0.5"), [209.5, 429.5, 649.5])
        self.assertEqual(self.saved(file, *inputs, "--size=4"), [210, 430, 650, 210])
        self.assertEqual(self.answer(file)["workload"], "my-dot")
        for arguments, cause in [
            ([*inputs, "--set=m=3"], "has 2 rows of 1 numbers"),
            ([*inputs, *inputs[2:]], "arrays for 2 of the 3 inputs"),
            (["--set=m=2.5"], "expected a whole number"),
            (["--set=m=3e9"], "does not fit its type"),
            (["--set=m=0"], "an extent of 0"),
            (["--set=shift=much"], "expected a number"),
            (["--set=shfit=1"], "does not apply"),
            (["--size=1e9"], "more than an int can count"),
            (["--steps=0"], "--steps must be"),
            (["--quick"], "needs --sweep size"),
            (["--save-plugin", file], "must end in .so"),
        ]:
            self.assertIn(cause, self.on_cpu(file, *arguments, status=2).stderr)

    def test_indices_from_a_file_fix_the_size_and_must_fit_their_type(self):
        file = self.write("""
            #pragma breakeven size(n = 9)
            void gather(int n, const unsigned char from[n], const float x[n], float y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] = x[from[i]];
            }""")
        values = ["--input", self.write("1.5\n2.5\n3.5\n", "x.csv")]
        order = ["--input", self.write("2\n0\n1\n", "order.csv")]
        self.assertEqual(self.saved(file, *order, *values), [3.5, 1.5, 2.5])
        self.assertIn(
            "their own, 3", self.on_cpu(file, *order, *values, "--size=2", status=2).stderr
        )
        self.write("2\n300\n1\n", "order.csv")
        self.assertIn(
            "line 2: the type of from", self.on_cpu(file, *order, *values, status=2).stderr
        )

    def test_a_sweep_writes_a_report_and_an_estimate_that_counts_the_steps(self):
        arguments = [
            "try",
            EXAMPLES / "heat.c",
            "--sweep=size",
            "--quick",
            "--steps=50",
            "--out=run",
        ]
        done = self.breakeven(*arguments, "--cpu-only", "--budget=60s", "--set=alpha=0.1")
        self.assertIn("ESTIMATES", done.stdout)
        self.assertTrue((self.folder / "run/report.html").exists())
        rows = rows_of(self.folder / "run/timings.csv")
        self.assertLessEqual({"16", "32", "64"}, {row["size"] for row in rows})
        row = next(row for row in rows if row["size"] == "64")
        self.assertEqual((row["params"], row["launches"]), ("dtype=f32 steps=50 alpha=0.1", "50"))
        self.assertAlmostEqual(float(row["traffic_bytes"]) / (50 * 8 * 63**2), 1, delta=0.05)

    def test_a_saved_plugin_needs_nothing_else(self):
        self.on_cpu(LOOPS / "forms.c", "--save-plugin=forms.so")
        (self.folder / "cache").rename(self.folder / "gone")
        self.breakeven("check", "--plugin=forms.so", "--cpu-only", PATH="")
        self.breakeven("run", "--plugin=forms.so", "--size=32", "--quick", "--cpu-only", PATH="")

    def test_a_long_sum_of_floats_is_right_on_one_thread(self):
        file = self.write("""
            #pragma breakeven size(n = 1 << 25)
            void count(long n, float result[1]) {
                float sum = 0;
            #pragma omp parallel for reduction(+ : sum)
                for (long i = 0; i < n; i++) sum += 1;
                result[0] = sum;
            }""")
        self.assertEqual(self.saved(file, "--threads=1"), [2**25])

    @unittest.skipUnless(os.path.exists("/lib/x86_64-linux-gnu/libmvec.so.1"), "needs libmvec")
    def test_vector_maths_is_called(self):
        """Even beside flags that were meant for another build."""
        self.on_cpu(EXAMPLES / "monte_carlo.c", "--size=64", CFLAGS="-O1 -march=nocona")
        self.assertRegex(self.plugin("monte_carlo").read_bytes(), rb"_ZGV[b-e]N\d+v_expf")

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_clang_serves_too(self):
        self.on_cpu(LOOPS / "forms.c", CC="clang")
        file = self.write(PRODUCT.replace("y[i] = shift + OFFSET", "y[0] += shift"))
        self.assertIn("depend on each other", self.on_cpu(file, status=2, CC="clang").stderr)

    @unittest.skipUnless(NVCC, "needs nvcc")
    def test_with_no_gpu_nvcc_still_compiles_every_form(self):
        options = {**NO_GPU, "CUDACXX": NVCC, "CUDAARCHS": "75"}
        for file in (LOOPS / "forms.c", LOOPS / "atomics.c", LOOPS / "habits.c"):
            done = self.breakeven("try", file, "--budget=0.1s", **options)
            self.assertIn("Compiling for the CPU and the GPU", done.stderr)
            self.assertIn("ESTIMATES", done.stdout)
        file = self.write("""#pragma breakeven size(n = 9)
            void only_c(int n, float y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) {
                    float *to = (void *)&y[i];
                    *to = 1;
                }
            }""")
        self.assertIn("mine.c(5)", self.breakeven("try", file, status=2, **options).stderr)


unittest.main()
