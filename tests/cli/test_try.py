"""`try` on the CPU: the command, its cache, its inputs, and what it leaves."""

import json
import os
import shutil
import subprocess
import unittest

from blackbox import rows_of
from try_case import EXAMPLES, LOOPS, TryCase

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

    def saved(self, *arguments, **options):
        self.on_cpu(*arguments, "--save-output", "out.csv", **options)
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

    def test_a_change_to_what_the_build_finds_by_itself_is_compiled_again(self):
        """A header on a search path, a library, and the compiler; all named relatively."""
        (self.folder / "more").mkdir()
        file = self.write("""#include <offset.h>
            double gain(void);
            #pragma breakeven size(n = 1) from(1)
            void f(int n, double y[n]) {
                double g = gain();
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] = g * OFFSET + MORE;
            }""")
        options = {"C_INCLUDE_PATH": "more", "CFLAGS": "-isystem more", "LDLIBS": "-Lmore -lgain"}
        options["PATH"] = f"{self.folder / 'more'}:{os.environ['PATH']}"

        def make_library(gain):
            self.write(f"double gain(void) {{ return {gain}; }}", "gain.c")
            command = "cc -fPIC -c gain.c && ar rcs more/libgain.a gain.o"
            subprocess.run(command, shell=True, cwd=self.folder, check=True)

        make_library(2)
        self.write("#define OFFSET 3\n#define MORE 0\n", "more/offset.h")
        self.assertEqual(self.saved(file, **options), [6])
        self.write("#define OFFSET 5\n#define MORE 0\n", "more/offset.h")
        self.assertEqual(self.saved(file, **options), [10])
        make_library(7)
        self.assertEqual(self.saved(file, **options), [35])
        self.write("#!/bin/sh\necho another compiler >&2; exit 1\n", "more/cc")
        (self.folder / "more/cc").chmod(0o755)
        self.assertIn("another compiler", self.on_cpu(file, status=2, **options).stderr)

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
            "--threads=1",  # on a crowded machine, more would wait so long that the sweep ends
            "--out=run",
        ]
        done = self.breakeven(*arguments, "--cpu-only", "--budget=10min", "--set=alpha=0.1")
        self.assertIn("ESTIMATES", done.stdout)
        self.assertNotIn("hand-tuned", done.stdout)
        self.assertTrue((self.folder / "run/report.html").exists())
        rows = rows_of(self.folder / "run/timings.csv")
        self.assertLessEqual({"16", "32", "64"}, {row["size"] for row in rows})
        row = next(row for row in rows if row["size"] == "64")
        self.assertEqual((row["params"], row["launches"]), ("dtype=f32 steps=50 alpha=0.1", "50"))
        self.assertAlmostEqual(float(row["traffic_bytes"]) / (50 * 8 * 63**2), 1, delta=0.05)

    def test_a_saved_plugin_needs_nothing_else(self):
        self.on_cpu(LOOPS / "forms.c", "--save-plugin=forms.so")
        self.cache.rename(self.folder / "gone")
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
        self.assertRegex(self.plugin().read_bytes(), rb"_ZGV[b-e]N\d+v_expf")

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_clang_serves_too(self):
        self.on_cpu(LOOPS / "forms.c", CC="clang")
        file = self.write(PRODUCT.replace("y[i] = shift + OFFSET", "y[0] += shift"))
        self.assertIn("has a race on `y`", self.on_cpu(file, status=2, CC="clang").stderr)

    def test_a_result_that_only_a_global_holds_is_still_worked_out(self):
        file = self.write("""#include <math.h>
            static double energy;
            #pragma breakeven size(n = 100)
            void f(int n, const double x[n], double y[n]) {
                double sum = 0;
            #pragma omp parallel for reduction(+: sum)
                for (int i = 0; i < n; i++) { y[i] = 2 * x[i]; sum += cbrt(x[i]); }
                energy = sum;
            }""")
        self.on_cpu(file)
        symbols = subprocess.check_output(["nm", self.plugin()], text=True).split()
        self.assertEqual(symbols.count("energy"), sum("be_tried_call" in s for s in symbols))

    def test_an_estimate_is_made_from_what_was_counted(self):
        """Each would be a clear win if it were one loop of n items."""
        file = self.write("""#include <math.h>
            #pragma breakeven size(n = 20000) steps(20)
            void f(int n, int which, double u[n]) {
                u[0] += which == 2;
            #pragma omp parallel for
                for (int i = 0; i < (which == 0 ? 2 : n); i++)
                    for (int t = 0; t < (which == 0 ? n : 1); t++) u[i] = 0.5 * u[i] + 0.1;
                for (int i = 1; i < n && which == 1; i++) u[i] = sin(u[i - 1]) + cos(u[i]);
            }""")
        two, serial = (self.answer(file, f"--set=which={which}") for which in range(2))
        self.assertEqual(two["loops"][0]["iterations"], 2)
        self.assertGreater(two["estimated"][0]["estimated_resident_s"], 0.49 * two["cpu_s"])
        host_s = serial["loops"][-1]["share"] * serial["cpu_s"]
        self.assertGreater(serial["estimated"][0]["estimated_resident_s"], host_s)
        launch_and_two_copies_s = 10e-6
        touched = self.answer(file, "--set=which=2", "--keep=all")["estimated"][0]
        self.assertGreater(touched["estimated_resident_s"], 20 * launch_and_two_copies_s)

    def test_a_short_loop_is_shared_by_the_one_in_it_and_a_table_is_made_once(self):
        file = self.write("""#include <stdio.h>
            #pragma breakeven size(n = 32)
            double f(int n, int sums, const float x[restrict 3][n], float y[restrict 3][n]) {
                static float gain;
                if (!gain) gain = 2, fputs("made", stderr);
                int i;
                float t, g;
                double all = 0;
                if (sums) {
            #pragma omp parallel for
                    for (int c = 0; c < 3; c++) for (int j = 0; j < n; j++) y[c][0] += x[c][j];
                    return 0;
                }
            #pragma omp parallel for private(i, t, g) reduction(+: all)
                for (int c = 0; c < 3; c++) {
                    g = gain + c;
                    for (i = 0; i < n; i++) t = g * x[c][i], all += y[c][i] = t * t;
                }
                return all;
            }""")
        for sums in (0, 1):
            arguments = [f"--set=sums={sums}", "--threads=2", "--budget=60s", f"--out=run{sums}"]
            self.assertLess(self.on_cpu(file, *arguments).stderr.count("made"), 1000)
            rows = rows_of(self.folder / f"run{sums}/timings.csv")
            timed = {row["variant"] for row in rows if row["status"] == "ok"}
            self.assertEqual("inner" in timed, not sums)

    def test_a_loop_in_a_region_has_the_other_ways_too(self):
        file = self.write("""#pragma breakeven size(n = 16)
            void f(int n, const int k[n], int pairs[4][n]) {
            #pragma omp parallel
            #pragma omp for
                for (int i = 0; i < n; i++)
            #pragma omp atomic
                    pairs[k[i] % 4][i / 2] = pairs[k[i] % 4][i / 2] + 1;
            }""")
        self.on_cpu(file, "--threads=2", "--budget=60s", "--out=run")
        timed = {row["variant"] for row in rows_of(self.folder / "run/timings.csv")}
        self.assertEqual(timed, {"serial", "openmp", "simd", "dynamic", "private-sums"})

    def test_an_array_that_only_a_large_size_hands_on_is_written(self):
        file = self.write("""static void negate(int n, float *a) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) a[i] = -a[i];
            }
            #pragma breakeven size(n = 64)
            void f(int n, float y[n], float z[n]) {
                negate(n, y);
                if (n == 3000000) negate(n, z);
            }""")
        self.on_cpu(file, "--size=3e6", "--threads=1")

    def test_cancel_hint_and_ordered_iterations(self):
        file = self.write("""#pragma breakeven size(n = 4) from(4)
            void f(int n, int y[n]) {
            #pragma omp parallel
                {
            #pragma omp for
                    for (int i = 0; i < n; i++) {
                        y[i] = 1;
            #pragma omp cancel for if (i < 0)
                    }
            #pragma omp cancellation point parallel
                }
            #pragma omp parallel for
                for (int i = 0; i < n; i++)
            #pragma omp critical(first) hint(0)
                    y[0]++;
            #pragma omp parallel for ordered(1)
                for (int i = 1; i < n; i++) {
            #pragma omp ordered depend(sink: i - 1)
                    y[i] += y[i - 1];
            #pragma omp ordered depend(source)
                }
            }""")
        self.assertEqual(self.saved(file, "--threads=2"), [5, 6, 7, 8])

    def test_reductions_over_tasks(self):
        file = self.write("""#pragma breakeven size(n = 4) from(4)
            void f(int n, int y[n]) {
                int a = 0, b = 0, c = 0;
            #pragma omp parallel for reduction(task, +: a)
                for (int i = 0; i < 100; i++) {
            #pragma omp task in_reduction(+: a) affinity(y[0])
                    a += i;
                    if (n < 0) {
            #pragma omp error at(execution) severity(fatal)
                    }
                }
            #pragma omp parallel
            #pragma omp single
                {
            #pragma omp taskloop reduction(+: b)
                    for (int i = 0; i < 100; i++) b += 2 * i;
            #pragma omp taskgroup task_reduction(+: c)
                    for (int i = 0; i < 100; i++) {
            #pragma omp task in_reduction(+: c)
                        c += 3 * i;
                    }
                }
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] = i == 0 ? a : i == 1 ? b : i == 2 ? c : 0;
            }""")
        self.assertEqual(self.saved(file, "--threads=2"), [4950, 9900, 14850, 0])

    def test_a_pasted_file_gives_the_clean_ones_answer(self):
        clean = "#define OFFSET 0\n" + PRODUCT.replace("input(", "strict input(")
        pasted = "\ufeff" + clean.replace("l for", "l\xa0for").replace("\n", "\r\n")
        self.assertEqual(self.saved(self.write(pasted)), self.saved(self.write(clean)))

    def test_the_traffic_of_a_functions_own_steps_counts_each(self):
        file = self.write("""#pragma breakeven size(n = 64) steps(200)
            void f(int n, int steps, float u[n]) {
                for (int s = 0; s < steps; s += 2) {
            #pragma omp parallel for
                    for (int i = 0; i < n; i++) u[i] /= 2;
            #pragma omp parallel for
                    for (int i = 0; i < n; i++) u[i] += 1;
                }
            }""")
        self.on_cpu(file, "--out=run")
        row = rows_of(self.folder / "run/timings.csv")[0]
        self.assertEqual((row["launches"], row["traffic_bytes"]), ("200", str(200 * 64 * 8)))


unittest.main()
