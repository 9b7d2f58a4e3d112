"""A case that is not stored gets the nearest that is, with how it differs."""

import unittest

from blackbox import DIGITS, NO_GPU, Case, rows_of, write_rows
from imagined import SWEEPS, Machine, drop, set_suite


def grid(steps):
    return "stencil", f"dtype=f32 dims=2 steps={steps}", "size", [64, 256], lambda n: (n, 8 * n)


class Nearest(Case):
    def setUp(self):
        super().setUp()
        sort = ("sort", "dtype=u32 order=random", *SWEEPS[3][2:])
        imagined = Machine(sweeps=[*SWEEPS[:3], sort, grid(10), grid(1000)], staged_link=3e10)
        self.machine = imagined.write(self.folder / "machine")
        set_suite(self.machine, "stencil", "patterns")

    def ask(self, line):
        return self.json("ask", *line.split(), "--machine", self.machine)

    def test_it_is_the_answer_to_the_nearest_case(self):
        for asked, stored, difference in [
            ("matmul --size=5000", "matmul --size=4096", "size 4096 in place of 5000"),
            (
                "matmul --size=8 --dtype=f64",
                "matmul --size=16 --dtype=f64",
                "size 16 in place of 8",
            ),
            ("matmul --size=64 --dtype=bf16", "matmul --size=64", "dtype f32 in place of bf16"),
            ("matmul --shape=16x256x64", "matmul --size=64", "without n=256; without k=64"),
            ("matmul --size=64 --situation=cold", "matmul --size=64", "hot in place of cold"),
            ("matmul --size=64 --keep=model", "matmul --size=64", "keep none in place of model"),
            ("matmul --size=64 --threads=3", "matmul --size=64 --threads=1", "1 in place of 3"),
            ("matmul --size=64 --threads=9", "matmul --size=64 --threads=16", "16 in place of 9"),
            ("matmul --size=64 --calls=5", "matmul --size=64", "warm calls in place of --calls"),
            ("matmul --size=64 --sweep=k", "matmul --size=64", "along size in place of k"),
            ("sort --size=5000 --dtype=f64", "sort --size=5000", "0.50× your bytes"),
            ("stencil --size=64", "stencil --size=64 --steps=10", "steps 10 in place of 1"),
            ("stencil --size=64 --steps=200", "stencil --size=64 --steps=1000", "1000 in place of"),
        ]:
            with self.subTest(asked=asked):
                found, exact = self.ask(asked), self.ask(stored)
                self.assertEqual((found["basis"], exact["differs"]), ("nearest", ""))
                self.assertIn(difference, found["differs"])
                for key in ("params", "size", "verdict", "cpu_s", "gpu_s", "speedup_low"):
                    self.assertEqual(found[key], exact[key])
        said = self.breakeven("ask", "matmul", "--size=5000", "--machine", self.machine).stdout
        self.assertIn("NEAREST that is: size 4096 in place of 5000", said)

    def test_keep_all_is_judged_by_the_time_with_the_data_kept(self):
        copied, kept = self.ask("dot --size=16Mi"), self.ask("dot --size=16Mi --keep=all")
        self.assertEqual((copied["verdict"], kept["verdict"]), ("cpu", "gpu"))
        self.assertEqual((kept["mode"], kept["gpu_s"]), ("resident", copied["resident_s"]))
        self.assertEqual((copied["outcome"], kept["outcome"]), ("never", "crosses"))
        self.assertIn("in place of --keep all", kept["differs"])

    def test_kept_data_still_makes_one_trip(self):
        rows = rows_of(self.machine / "timings.csv")
        write_rows(self.machine / "timings.csv", [row | {"once_s": 0.2} for row in rows])
        kept = self.ask("dot --size=16Mi --keep=all --calls=10")
        trip_s = kept["pageable_s"] - kept["resident_s"]
        self.assertAlmostEqual(kept["gpu_s"], kept["resident_s"] + (0.2 + trip_s) / 10, places=5)

    def test_a_size_with_no_copies_gives_no_verdict_for_them(self):
        drop(self.machine, lambda _, mode: mode not in ("host", "resident"))
        verdicts = [self.ask(f"matmul --size={size}")["verdict"] for size in (16, 4096)]
        self.assertEqual(verdicts, ["cpu", "unknown"])

    def test_a_workload_that_the_folder_lacks_comes_from_the_run_of_every_suite(self):
        answer = self.ask("map --size=1000")
        self.assertRegex(answer["differs"], "size 1024 in place of 1000; on ANOTHER MACHINE")
        self.assertIn("h200/all", answer["machine"])

    def test_a_users_own_workload_does_not_stand_for_a_built_in_one_of_its_name(self):
        set_suite(self.machine, "stencil", "plug-in")
        self.assertIn("on ANOTHER MACHINE", self.ask("stencil --size=64")["differs"])

    def test_with_no_gpu_it_is_offered(self):
        for case, difference in [
            (["sort", "--size=3000", "--dtype=f64"], "dtype u32 in place of f64"),
            (["sort", "--input", DIGITS, "--columns=1"], "order random in place of input"),
        ]:
            said = self.breakeven("ask", *case, "--budget=0.1s", **NO_GPU).stdout
            self.assertRegex(
                " ".join(said.split()), f"ANOTHER MACHINE.*NEAREST.*{difference}.*wins"
            )

    def test_a_flag_that_makes_no_sense_is_still_refused(self):
        flags = ("--size=64", "--columns=1", "--machine", self.machine)
        self.assertIn("--input", self.breakeven("ask", "matmul", *flags, status=2).stderr)


unittest.main()
