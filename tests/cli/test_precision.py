"""The narrow types as a user meets them, the suite that sweeps them, and models kept on the GPU."""

import shutil
import unittest

from blackbox import FAKE, RECORDED, Case, rows_of

QUICKLY = ["--budget=0.2s", "--cpu-only"]


def words(text):
    return " ".join(text.split())


class Precision(Case):
    def product(self, dtype, a, b, status=0):
        (self.folder / "a.csv").write_text(a)
        (self.folder / "b.csv").write_text(b)
        files = ["--input=a.csv", "--input=b.csv", "--header=no", "--save-output=c.csv"]
        done = self.breakeven("ask", "matmul", f"--dtype={dtype}", *files, *QUICKLY, status=status)
        return words(done.stderr) if status else (self.folder / "c.csv").read_text()

    def test_inputs_are_rounded_and_sums_are_not(self):
        a, b = "2049,259\n0.5,-3\n", "1,4096\n0.125,2\n"
        self.assertEqual(self.product("bf16", a, b), "2080.5,8389128.0\n0.125,2042.0\n")
        self.assertEqual(self.product("f16", a, b), "2080.375,8389126.0\n0.125,2042.0\n")
        a, b = "-128,-128\n127,5\n", "-128,127\n-128,3\n"
        self.assertEqual(self.product("i8", a, b), "32768,-16640\n-16896,16144\n")

    def test_what_a_type_cannot_hold_is_refused(self):
        b = "1,5\n3,4\n"
        for dtype, value in [("i8", "128"), ("i8", "1.5"), ("f16", "65520")]:
            said = self.product(dtype, f"7,2\n3,{value}\n", b, status=2)
            self.assertIn(f"line 2, column 2: {dtype} cannot hold {value}", said)
        said = self.product("f16", "1e-9,0\n2e-9,1e-9\n", b, status=2)
        self.assertIn("line 2, column 1: even 2e-09, the largest value, is too small", said)
        said = self.breakeven("ask", "matmul", "--dtype=i8", "--shape=2x2x131072", status=2).stderr
        self.assertIn("could overflow i32", words(said))

    def sweeps(self, *flags, faked=False):
        """The fake's results get a report only once they no longer say what they are."""
        how = {"program": FAKE, "status": 2} if faked else {}
        self.breakeven("run", "--quick", "--size=16", "--out=out", *flags, **how)
        if faked:
            facts = self.folder / "out/machine.csv"
            facts.write_text(facts.read_text().replace("simulated,", "imagined,"))
            self.report("out")
        rows = rows_of(self.folder / "out/timings.csv")
        return {
            (row["workload"], row["params"].replace(" layers=784-256-128-10", "")) for row in rows
        }

    def test_the_suite_has_each_type_apart_and_one_plot_for_all(self):
        found = self.sweeps("--suite=precision", "--budget=60s", faked=True)
        types = {"matmul": "f64 f32 tf32 bf16 f16 i8"}
        types |= dict.fromkeys(["mlp-forward", "mlp-train"], "f32 tf32 bf16")
        wanted = {(name, f"dtype={each}") for name in types for each in types[name].split()}
        self.assertEqual(found, wanted)
        times = {
            row["params"]: float(row["cpu_s"])
            for row in rows_of(self.folder / "out/speedups.csv")
            if row["workload"] == "matmul"
        }
        data = (self.folder / "out/plots/matmul-precision.dat").read_text().split("\n\n\n")
        self.assertEqual(
            [block.split("\n")[0] for block in data],
            ["# CPU", "# tuned copies", "# kept on the GPU"],
        )
        plotted = float(data[0].splitlines()[4].split()[1])
        self.assertAlmostEqual(plotted * times["dtype=bf16"] / (2 * 16**3), 1, delta=0.002)
        self.assertRegex(
            self.report("out").stdout, r"gain over f32:\n(.*\n)+matmul i8 +16 .*OP/s \("
        )

    @unittest.skipUnless(shutil.which("gnuplot"), "no gnuplot")
    def test_the_plot_is_drawn_with_no_gpu(self):
        self.assertNotIn(("matmul", "dtype=tf32"), self.sweeps("--suite=precision", "--cpu-only"))
        self.assertIn(
            "less precision", (self.folder / "out/plots/matmul-precision.svg").read_text()
        )

    def test_the_answer_sets_the_tensor_cores_against_the_cpu(self):
        done = self.breakeven(
            "ask", "matmul", "--size=32", "--dtype=bf16", "--budget=5s", program=FAKE
        )
        self.assertRegex(words(done.stdout), "tensor cores for bf16, .* The copies bring it down")

    def test_a_gpu_without_the_type_says_so(self):
        for dtype in ("bf16", "tf32", "i8"):
            question = ["ask", "matmul", "--size=32", f"--dtype={dtype}", "--format=json"]
            done = self.breakeven(*question, "--budget=1s", program=FAKE, FAKE_IS_OLD="1")
            self.assertIn('"verdict": "no-gpu"', done.stdout)
            self.assertRegex(words(done.stderr), f"this GPU has no {dtype}: .* it has 7.0")

    def test_a_served_model_is_measured_copied_and_kept(self):
        self.sweeps("tree", "--budget=60s", faked=True)
        rows = [
            row for row in rows_of(self.folder / "out/timings.csv") if row["mode"] == "pageable"
        ]
        sent = {"keep=model" in row["params"]: float(row["bytes_up"]) for row in rows}
        self.assertEqual(sent[True], 16 * 32 * 4)
        self.assertGreater(sent[False], 10 * sent[True])
        self.assertRegex(self.report("out").stdout, "tree, model copied .*\ntree, model kept ")

    def test_old_results_say_that_the_model_was_copied(self):
        self.assertIn("mlp-forward, model copied", self.report(RECORDED, "--out=again").stdout)


if __name__ == "__main__":
    unittest.main()
