"""fftw-measured runs a plan from finished trials or none, and its wisdom outlasts the run."""

import ctypes.util
import os
import unittest

from blackbox import Case, rows_of, skip

if not (ctypes.util.find_library("fftw3_omp") and ctypes.util.find_library("fftw3f_omp")):
    skip("needs FFTW")

# In place of FFTW's threaded part, over the real one. It tells the time that trials are allowed,
# and with $HURRY gives them next to none.
TELLER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
void fftwf_set_timelimit(double seconds) {
    void (*real)(double) = dlsym(dlopen("libfftw3f.so.3", RTLD_NOW), "fftwf_set_timelimit");
    if (seconds >= 0)
        fprintf(stderr, "trials %f\\n", seconds);
    real(seconds >= 0 && getenv("HURRY") ? 1e-9 : seconds);
}
int fftwf_init_threads(void) { return 1; }
void fftwf_plan_with_nthreads(int threads) {}
"""
REAL = ["-Wl,--no-as-needed", "-l:libfftw3f.so.3"]


class Wisdom(Case):
    def ask(self, *flags, budget=60, size=2**14, **environment):
        """The row of fftw-measured, the seconds that each search was allowed, and the answer."""
        self.compile(TELLER, "libfftw3f_omp.so.3", flags=REAL)
        self.runs = getattr(self, "runs", 0) + 1
        line = ["ask", "fft", "--size", size, "--dtype", "f32", "--cpu-only", "--threads", 1]
        environment.setdefault("XDG_CACHE_HOME", str(self.folder / "cache"))
        line += ["--budget", f"{budget}s", "--out", self.runs, *flags]
        done = self.breakeven(*line, LD_LIBRARY_PATH=str(self.folder), **environment)
        rows = rows_of(self.folder / f"{self.runs}/timings.csv")
        (row,) = (row for row in rows if row["variant"] == "fftw-measured")
        limits = [float(it[7:]) for it in done.stderr.splitlines() if it.startswith("trials ")]
        return row, limits, " ".join(done.stdout.split() + done.stderr.split())

    def files(self):
        return list(self.folder.glob("cache/breakeven/wisdom-*/*"))

    def assert_trials_run_once(self, *flags):
        row, limits, _ = self.ask(*flags)
        self.assertEqual((row["status"], len(limits)), ("ok", 1))
        self.assertTrue(10 < limits[0] < 60, limits)
        (file,) = self.files()
        microseconds, wisdom = file.read_text().split("\n", 1)
        self.assertIn("fftwf_codelet", wisdom)
        self.assertGreaterEqual(float(row["plan_s"]), 0.99e-6 * int(microseconds))

        file.write_text(f"123000000\n{wisdom}")
        row, limits, said = self.ask(*flags)
        self.assertEqual((row["status"], limits, float(row["plan_s"])), ("ok", [], 123))
        self.assertGreaterEqual(float(row["once_s"]), 123)
        self.assertNotIn("estimated plan", said)

    def test_trials_run_once_and_are_charged_every_time(self):
        self.assert_trials_run_once()

    @unittest.skipUnless(os.environ.get("MKL_FILE"), "needs MKL_FILE")
    def test_mkls_routines_of_the_same_names_do_no_harm(self):
        self.assert_trials_run_once("--blas", os.environ["MKL_FILE"])

    def test_unfinished_trials_give_no_timing(self):
        row, limits, said = self.ask(HURRY="1")
        self.assertEqual((row["status"], len(limits), self.files()), ("not-applicable", 1, []))
        if "MKL" not in self.json("info", "--cpu-only").get("blas", ""):
            self.assertIn("that of an estimated plan", said)

    def test_trials_that_cannot_fit_are_not_begun(self):
        row, limits, _ = self.ask(budget=0.3, size=2**20)
        self.assertEqual(limits, [])
        self.assertNotEqual(row["status"], "ok")

    def test_damaged_or_empty_wisdom_is_replaced(self):
        self.ask(size=256)
        (file,) = self.files()
        whole = file.read_text()
        for text in ("", whole[:-40], whole[: whole.index("\n  (")] + "\n)\n"):
            with self.subTest(text):
                file.write_text(text)
                row, limits, _ = self.ask(size=256)
                self.assertEqual((row["status"], len(limits)), ("ok", 1))
                self.assertIn("fftwf_codelet", file.read_text())

    def test_a_cache_that_cannot_be_written_costs_only_time(self):
        (self.folder / "file").touch()
        row = self.ask(size=256, XDG_CACHE_HOME=str(self.folder / "file"))[0]
        self.assertEqual(row["status"], "ok")


unittest.main()
