"""The patterns: users' inputs against answers worked out by hand, refusals, and the suite."""

import math
import unittest

from blackbox import FAKE, can_check, rows_of, write_rows
from input_case import InputCase, load, npy

PATTERNS = "map reduce scan histogram stencil spmv cg matmul fft solve cholesky eigh svd conv"
TRIDIAGONAL = (
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n"
)
QUICKLY = ["--cpu-only", "--threads=2", "--budget=0.05s"]


def scaled_tridiagonal(n, scale):
    """A positive definite matrix whose last row and column are scaled."""
    scales = [1.0] * (n - 1) + [scale]
    rows = [
        [{0: 4, 1: -1}.get(abs(i - j), 0) * scales[i] * scales[j] for j in range(n)]
        for i in range(n)
    ]
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


class Patterns(InputCase):
    def assert_close(self, found, right):
        self.assertEqual(len(found), len(right), found)
        for pair in zip(found, right, strict=True):
            self.assertAlmostEqual(*pair, places=5, msg=found)

    def by_library(self, line, *contents, status=0):
        words = ["ask", *line.split(), *QUICKLY, *self.arguments(contents)]
        done = self.breakeven(*words, "--save-output=result.npy", status=status)
        return done.stderr if status else load(self.folder / "result.npy")[2]

    def test_arrays(self):
        for line, inputs, right in [
            ("map --op triad", ["1\n2\n", "10\n-1\n"], [31, -1]),
            ("map --op exp", ["0\n1\n-2\n"], [1, math.e, math.exp(-2)]),
            ("map --op threshold", ["0.5,0.75\n-3,9\n"], [0, 1, 0, 1]),
            ("reduce", ["1.5,2\n3,4\n"], [10.5]),
            ("scan", ["1\n2\n-4.5\n"], [1, 3, -1.5]),
            ("histogram --bins 4", ["10\n11\n14\n17.9\n18\n"], [2, 0, 1, 2]),
            ("histogram --bins 2", ["7\n7\n"], [2, 0]),
        ]:
            with self.subTest(line=line):
                self.assert_close(self.result(line, *inputs)[2], right)

    def test_exponentials_from_underflow_to_the_largest(self):
        for dtype, top, digits in (("f32", 88, 5), ("f64", 709, 13)):
            powers = [-1e30, *range(-2 * top, top + 1)]
            text = "".join(f"{power}\n" for power in powers)
            found = self.result(f"map --op exp --dtype {dtype}", text)[2]
            self.assertEqual(found[:2], [0, 0])
            for power, value in zip(powers, found, strict=True):
                if power > -top:
                    self.assertAlmostEqual(value / math.exp(power), 1, places=digits)

    def test_a_stencil_keeps_its_border(self):
        grid = "0,8,0\n0,0,16\n0,0,0\n"
        self.assertEqual(self.result("stencil", grid)[1:], ((3, 3), [0, 8, 0, 0, 3, 16, 0, 0, 0]))
        self.assertEqual(self.result("stencil --steps 2", grid)[2][4], 4.5)

    def test_an_array_keeps_its_dimensions(self):
        cube = npy("<f4", (3, 3, 3), [8 * (cell == 4) for cell in range(27)])
        self.assertEqual(self.result("stencil", cube)[2][13], 1)
        self.assertIn("dims=3 by=3x3", self.answer["params"])
        self.assertIn("of 3 x 3 x 3", self.said)
        self.result("conv", npy("<f4", (1, 4, 4, 9), [1] * 144))
        self.assertIn("edge=4 channels=9", self.answer["params"])

    def test_a_shape_takes_the_place_of_a_series_dimensions(self):
        self.breakeven("run", "stencil", "--shape=8x8", "--quick", *QUICKLY[:2], "--out=o", PATH="")
        self.assertTrue(
            all("dims=2" in row["params"] for row in rows_of(self.folder / "o/timings.csv"))
        )

    def test_sparse(self):
        vector = "%%MatrixMarket matrix array real general\n3 1\n0\n0\n4\n"
        self.assert_close(self.result("cg", TRIDIAGONAL, vector)[2], [1, 2, 3])
        self.assert_close(self.result("spmv", TRIDIAGONAL, "1\n10\n100\n")[2], [-8, -81, 190])
        self.assert_close(self.result("spmv", "0,2,0\n1,0,3\n", "1\n10\n100\n")[2], [20, 301])
        self.assert_close(self.result("cg", TRIDIAGONAL, "0\n0\n4\n")[2], [1, 2, 3])

    def test_a_batch_has_a_matrix_in_each_row(self):
        found = self.result("matmul --batch 2", "1,2,3,4\n0,1,1,0\n", "1,0,0,2\n5,6,7,8\n")
        self.assertEqual(found[1:], ((2, 4), [1, 4, 3, 8, 7, 8, 5, 6]))
        self.assertEqual(self.answer["workload"], "matmul")

    def test_a_convolution_moves_with_its_image(self):
        first, second = ",".join("000010000"), ",".join("000001000")
        _, shape, out = self.result("conv --filters 1", f"{first}\n{second}\n")
        self.assertEqual(shape, (2, 9))
        self.assertEqual(len(set(out[:9])), 9)
        self.assertEqual(out[9:], [x for row in (0, 3, 6) for x in (0, *out[row : row + 2])])

    @unittest.skipUnless(can_check("fft"), "needs FFTW or MKL")
    def test_fft(self):
        self.assert_close(self.by_library("fft", "1\n2\n3\n4\n"), [10, 0, -2, 2, -2, 0, -2, -2])
        self.assert_close(
            self.by_library("fft --separator ,", "1,2\n3,5\n"), [11, 0, -3, 0, -5, 0, 1, 0]
        )

    @unittest.skipUnless(can_check("solve"), "needs a LAPACK")
    def test_solvers(self):
        self.assert_close(self.by_library("solve", "1,2\n0,4\n", "5\n8\n"), [1, 2])
        self.assert_close(self.by_library("cholesky", "4,2\n2,10\n"), [2, 1, 0, 3])
        self.assert_close(self.by_library("eigh", "2,1\n1,2\n"), [1, 3])
        self.assert_close(self.by_library("svd", "0,3\n4,0\n0,0\n"), [4, 3])
        self.assert_close(self.by_library("svd", "0,4,0\n3,0,0\n"), [4, 3])
        self.assertIn("is singular", self.by_library("solve", "1,2\n2,4\n", status=2))
        doubling = npy(
            "<f4", (200, 200), [(i == j) - (i < j) for i in range(200) for j in range(200)]
        )
        self.assertIn("solution that is too large", self.by_library("solve", doubling, status=2))
        self.assertIn("positive definite", self.by_library("cholesky", "1,2\n2,1\n", status=2))

    @unittest.skipUnless(can_check("fft") and can_check("solve"), "needs FFTW and a LAPACK")
    def test_libraries_in_every_mode_and_what_their_answers_say(self):
        rows = self.json(
            "check",
            "fft",
            "solve",
            "cholesky",
            "eigh",
            "svd",
            "--dtype=f32",
            "--isa=baseline",
            program=FAKE,
        )
        self.assertTrue(all(row["passed"] >= 4 * 5 for row in rows), rows)
        for question, point in [
            ("solve --size 64 --dtype f32", r"(OpenBLAS|MKL|LAPACK).*Linpack"),
            ("fft --shape 16x8 --calls 1", "Plans take .* on the GPU and .* on the CPU"),
        ]:
            text = self.breakeven("ask", *question.split(), "--budget=20s", program=FAKE).stdout
            self.assertRegex(" ".join(text.split()), point)

    @unittest.skipUnless(can_check("fft"), "needs FFTW or MKL")
    def test_a_slow_first_plan_is_start_up_and_no_cost_of_later_rounds(self):
        question = ["ask", "fft", "--size=64", "--sweep=calls", "--budget=100s", "--out=out"]
        answer = self.json(*question, program=FAKE, FAKE_FIRST_PLAN_S="30")
        self.assertGreaterEqual(answer["start_s"], 30)
        later = rows_of(self.folder / "out/rounds.csv")
        self.assertIn(("64", "resident"), {(row["size"], row["mode"]) for row in later})

    def test_refusals(self):
        for cause, line, inputs in [
            ("must be symmetric", "eigh", ["1,2\n3,4\n"]),
            ("must be square", "solve", ["1,2,3\n4,5,6\n"]),
            ("b needs one for each", "solve", ["1,2\n3,4\n", "1\n2\n3\n"]),
            ("not positive definite", "cg", ["1,0\n0,-2\n", "1\n1\n"]),
            ("not symmetric", "cg", ["4,1\n0,4\n"]),
            ("needs a square matrix", "cg", ["1,2,3\n4,5,6\n"]),
            ("all zeros", "spmv", ["0,0\n0,0\n"]),
            ("one for each column", "spmv", [TRIDIAGONAL, "1\n2\n"]),
            ("the same number", "map", ["1\n2\n", "1\n"]),
            ("too large", "map --op exp --dtype f32", ["100\n"]),
            ("at least 3 cells", "stencil", ["1,2\n3,4\n"]),
            ("at least 3 cells", "stencil --shape 100", []),
            ("the 3 extents of --dims", "stencil --shape 64x64 --dims 3", []),
            ("at most three", "stencil", [npy("<f4", (3, 3, 3, 3), [1] * 81)]),
            ("channels last", "conv", [npy("<f4", (1, 9, 4, 4), [1] * 144)]),
            ("too large", "cg", [TRIDIAGONAL, "1e160\n1\n1\n"]),
            ("too small", "cg", [TRIDIAGONAL, "1e-170\n0\n0\n"]),
            ("too small", "reduce --dtype f32", ["1e-50\n2e-50\n"]),
            ("too small", "spmv --dtype f32", ["1e-50,0\n0,1e-50\n"]),
            ("too small", "matmul --batch 1 --dtype f32", ["1e-25\n", "1e-25\n"]),
            *(
                ("too small for f32", solver, [npy("<f4", (2, 2), [1e-42, 0, 0, 1e-42])])
                for solver in ["solve", "cholesky", "eigh", "svd"]
            ),
            ("row 2's largest value is 1e-40", "solve --dtype f32", ["1,0\n0,1e-40\n"]),
            ("row 2's diagonal value is 1e-310", "cholesky", ["1,0\n0,1e-310\n"]),
            ("would reach about 1e+50", "solve --dtype f32", ["1e-20\n", "1e30\n"]),
            ("would reach about 1e-50", "solve --dtype f32", ["1e20\n", "1e-30\n"]),
            ("too small for cg", "cg --dtype f32", ["1e-36,0\n0,3e-36\n"]),
            ("row 8's diagonal value is 4e-42", "cg --dtype f32", [scaled_tridiagonal(8, 1e-21)]),
            ("cg overflows", "cg --dtype f32", [scaled_tridiagonal(2, 1e16)]),
            ("cg overflows", "cg --dtype f64", [scaled_tridiagonal(20, 1e120)]),
            ("a comma may part thousands or extents; write 1500", "fft --shape 1,500", []),
            ("a comma cannot part both", "mlp-forward --layers 784,1,024,10", []),
            ("must be odd", "conv --kernel 4", []),
            ("--channels", "conv", ["1,2,3\n"]),
            ("--shape", "fft --shape 2x2x2x2", []),
            ("memory", "fft --shape 1Mx1Mx1M", []),
            ("one square matrix", "matmul --batch 1", ["1,2,3\n", "1,2,3\n"]),
        ]:
            with self.subTest(line=line, cause=cause):
                self.refused(cause, line, *inputs)

    def test_commas_in_a_shape(self):
        for shape, size, by in [("1,024x5", 1024, "by=5"), ("100,200", 100, "by=200")]:
            self.result(f"stencil --shape {shape}")
            self.assertEqual(self.answer["size"], size)
            self.assertIn(by, self.answer["params"].split())

    def test_without_a_library_it_says_which(self):
        said = self.breakeven("ask", "solve", "--blas=none", *QUICKLY, status=1).stderr
        self.assertIn("--blas none leaves out", said)
        said = self.breakeven("check", "fft", "--blas=none", "--cpu-only", status=2).stderr
        self.assertIn("nothing was checked: --blas none", said)

    def test_an_unknown_workload_gets_the_nearest_and_the_other_ways(self):
        for word, nearest in [("cumsum", "scan"), ("stensil", "stencil"), ("linpack", "solve")]:
            said = " ".join(self.breakeven("ask", word, status=2).stderr.split())
            self.assertRegex(said, rf"mean {nearest}\?.*`breakeven try.*`breakeven estimate")

    def test_the_suites_are_apart(self):
        def workloads(*flags):
            out = f"out{len(flags)}"
            self.breakeven(
                "run", *QUICKLY[:2], "--quick", "--size=8", "--out", out, *flags, PATH=""
            )
            return {row["workload"] for row in rows_of(self.folder / out / "timings.csv")}

        self.assertEqual(workloads("--suite=patterns"), set(PATTERNS.split()))
        self.assertEqual(workloads() & set(PATTERNS.split()), {"matmul"})
        self.assertIn("classic", self.breakeven("run", "--suite=other", status=2).stderr)

    def test_a_batch_is_not_taken_for_one_large_product(self):
        words = [
            "run",
            "matmul-batch",
            "--dtype=f32",
            "--quick",
            "--cpu-only",
            "--size=4",
            "--out=out",
        ]
        self.assertIn("matmul batch=4096", self.breakeven(*words, PATH="").stdout)
        self.assertFalse(
            any("own-sweep" in row["traits"] for row in rows_of(self.folder / "out/timings.csv"))
        )

    @unittest.skipUnless(can_check("solve"), "needs a LAPACK")
    def test_uncounted_flops_are_not_put_under_the_memory_roof(self):
        flags = ["--size=200", "--dtype=f64", "--quick", "--cpu-only", "--out=out"]
        self.breakeven("run", "eigh", "svd", "solve", *flags, "--budget=9min", PATH="")
        far_from_any_roof = dict.fromkeys(["median_s", "low_s", "high_s"], 1000)
        for path in (self.folder / "out/timings.csv", self.folder / "out/rounds.csv"):
            write_rows(path, [row | far_from_any_roof for row in rows_of(path)])
        self.report("out")
        rows = rows_of(self.folder / "out/roofs.csv")
        self.assertEqual({row["workload"] for row in rows if row["roof"]}, {"solve"})

    def test_many_short_launches_are_not_taken_for_copies(self):
        answer = self.json("ask", "cg", "--size=10", "--steps=100", "--budget=0.3s", program=FAKE)
        self.assertEqual(answer["cause"], "launch-latency")

    def test_what_the_answers_bring_out(self):
        for question, point in [
            ("cg --size 500 --steps 5", "waits for a scalar"),
            ("stencil --size 32 --steps 5", "steps repays the copies"),
            ("spmv --size 500 --keep model --calls 10", "matrix"),
        ]:
            text = self.breakeven("ask", *question.split(), "--budget=20s", program=FAKE).stdout
            self.assertIn(point, " ".join(text.split()))


if __name__ == "__main__":
    unittest.main()
