"""estimate, on imagined machines, whose arithmetic can be done by hand, and on the recorded one."""

import unittest

from blackbox import RECORDED, Case, rows_of
from imagined import Machine

STENCIL = "--cpu-time 8ms --bytes-in 32MiB --bytes-out 28MiB --flops 5e7 --calls 500"


class Estimate(Case):
    def estimate(self, line, machine=RECORDED):
        return self.json("estimate", "--machine", machine, *line.split())

    def test_the_model_by_hand(self):
        machine = Machine().write(self.folder / "machine")
        copies = self.estimate("--cpu-time 1s --bytes-in 1GB --bytes-out 1GB --flops 1e6", machine)
        self.assertAlmostEqual(copies["pinned_s"], 2e9 / 5e10 + 2e9 / 3e12, delta=1e-4)
        self.assertAlmostEqual(copies["pageable_s"], 2e9 / 8e9 + 2e9 / 3e12, delta=1e-4)
        self.assertEqual((copies["cause"], copies["staged_s"]), ("copies", None))
        flops = self.estimate("--cpu-time 1s --flops 3e12 --items 1e9", machine)
        self.assertAlmostEqual(flops["resident_s"], 3e12 / (0.5 * 6e13), delta=1e-4)
        self.assertEqual((flops["cause"], flops["verdict"]), ("arithmetic", "gpu"))

    def test_each_limit_is_named(self):
        for line, cause, verdict in [
            ("--cpu-time 2us --bytes-in 100 --flops 200", "launch-latency", "cpu"),
            ("--cpu-time 5ms --bytes-in 1GB", "copies", "cpu"),
            ("--cpu-time 100ms --flops 1e9 --items 4", "parallelism", "cpu"),
            ("--cpu-time 1s --flops 1e12 --dtype f64", "f64-rate", "gpu"),
            ("--cpu-time 0.2s --flops 1e12 --branchiness high", "branches", "cpu"),
            ("--cpu-time 50ms --flops 1e10 --calls 1", "start-up", "cpu"),
        ]:
            with self.subTest(line=line):
                answer = self.estimate(line)
                self.assertEqual((answer["cause"], answer["verdict"]), (cause, verdict))
                self.assertTrue(answer["speedup_low"] < answer["speedup"] < answer["speedup_high"])
                self.assertAlmostEqual(
                    answer["cpu_s"] / answer["gpu_s"] / answer["speedup"], 1, places=4
                )

    def test_a_stencil_that_copies_on_every_step(self):
        answer = self.estimate(STENCIL)
        modes = {row["mode"]: row["speedup"] for row in answer["modes"]}
        self.assertEqual((answer["cause"], len(modes)), ("copies", 6))
        self.assertGreater(modes["resident"], 3 * answer["speedup"])

    def test_resident_data_still_makes_one_trip(self):
        line = "--cpu-time 20ms --bytes-in 4GB --bytes-out 4GB --flops 1e9"
        calls = int(self.estimate(line)["would_flip"][-1]["text"].split()[-1].rstrip("."))
        for count, wins in ((calls - 1, False), (calls, True)):
            resident = self.estimate(f"{line} --calls {count}")["modes"][-1]
            self.assertEqual(resident["speedup"] > 1, wins)

    def test_cautions(self):
        self.assertEqual(self.estimate(STENCIL)["caution"], "")
        self.assertIn("does not fit", self.estimate("--cpu-time 9s --bytes-in 1TB")["caution"])
        self.assertIn("too few", self.estimate("--cpu-time 10s --flops 1e6")["caution"])

    def test_amdahls_law(self):
        answer = self.estimate(f"{STENCIL} --share 1.1%")
        self.assertAlmostEqual(
            answer["program_speedup"], 1 / (0.989 + 0.011 / answer["speedup"]), places=4
        )
        text = " ".join(
            self.breakeven("estimate", *STENCIL.split(), "--share", "1.1%").stdout.split()
        )
        for words in (
            "is an estimate",
            "data/machines/h100",
            "Amdahl",
            "than 1.011×",
            "Assumed: f32",
        ):
            self.assertIn(words, text)
        self.assertNotIn("--flops", text)

    def test_the_latest_local_machine_is_the_default(self):
        (self.folder / "results").mkdir()
        for name, date in (("b", "2025"), ("a", "2026"), ("c", "2024")):
            Machine(facts={"date": date}).write(self.folder / "results" / name)
        (self.folder / "results/junk").mkdir()
        self.assertEqual(self.json("estimate", "--cpu-time", "1s")["machine"], "results/a/")

    def test_it_holds_on_the_recorded_workloads_and_examples(self):
        for folder in (RECORDED, RECORDED / "examples"):
            self.report(folder, "--out", "report")
            total = rows_of(self.folder / "report/accuracy.csv")[0]
            self.assertEqual((total["workload"], total["mode"]), ("all", "with-copies"))
            self.assertGreater(int(total["cases"]), 100)
            self.assertLessEqual(float(total["median_error"]), 0.2)
            self.assertGreaterEqual(int(total["right_winners"]) / int(total["clear_cases"]), 0.95)

    def test_refusals(self):
        self.breakeven("ask", "dot", "--size", 9, "--cpu-only", "--budget", "0.1s", "--out", "cpu")
        for line, cause in [
            ("--bytes-in 1GB", "needs --cpu-time"),
            ("--cpu-time 1s --share 30", "such as 30%"),
            ("--cpu-time 1s --bytes-in lots", "such as 4096, 32MiB"),
            ("--cpu-time 1s --items 0", "at least 1"),
            ("--cpu-time 1s --dtype i8", "f32 or f64"),
            ("--cpu-time 1s --branchiness very", "none, low"),
            ("--cpu-time 1s --machine nowhere", "not a results folder"),
            ("--cpu-time 1s --machine cpu", "no GPU's ceilings"),
        ]:
            with self.subTest(line=line):
                self.assertIn(cause, self.breakeven("estimate", *line.split(), status=2).stderr)


unittest.main()
