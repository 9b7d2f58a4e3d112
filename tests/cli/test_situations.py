"""Situations, queued calls, and how far a break-even travels. test_ask.py has the fake's times."""

import math
import unittest

from blackbox import FAKE, NO_GPU, Case, rows_of
from imagined import SWEEPS, Machine

# A sleeping CPU takes 150 µs more, and a cold GPU 200 µs. A wait takes 100 µs.
SHIFTS = {"FAKE_WAKING_S": "150e-6", "FAKE_COLD_GPU_S": "200e-6", "FAKE_WAIT_S": "100e-6"}


class Situations(Case):
    def ask(self, *arguments):
        return self.json("ask", *arguments, "--budget", "100s", program=FAKE, **SHIFTS)

    def test_a_default_run_shows_how_far_a_break_even_moves(self):
        done = self.breakeven("run", "toy", "--out", "out", status=2, program=FAKE, **SHIFTS)
        self.assertIn("simulated", done.stderr)
        facts = self.folder / "out/machine.csv"
        facts.write_text(facts.read_text().replace("simulated,", "imagined,"))
        printed = self.report("out", "--details").stdout
        rows = {
            (row["params"], row["mode"]): row for row in rows_of(self.folder / "out/breakeven.csv")
        }
        for params, mode, fixed_us in [
            ("dtype=u32", "resident", 200),
            ("dtype=u32", "queued", 125),  # four of these slow calls share a wait
            ("dtype=u32 situation=cold", "resident", 400),
            ("dtype=u32 situation=occasional", "resident", 50),
        ]:
            with self.subTest(params=params, mode=mode):
                row = rows[params, mode]
                self.assertTrue(int(row["low"]) < fixed_us / 0.98 < int(row["high"]), row)
                self.assertLess(int(row["high"]), 2.5 * int(row["low"]))
        self.assertRegex(
            printed, r"toy +kept on the GPU +\S+ \(×2.0\) +\S+ \(÷4.0\) +\S+ \(÷1.\d\)"
        )
        self.assertIn("(÷4.0)", (self.folder / "out/report.html").read_text())

    def test_ask_says_when_a_situation_turns_its_verdict(self):
        answer = self.ask("toy", "--size", 150)
        found = {other["situation"]: other for other in answer["situations"]}
        self.assertEqual((answer["verdict"], answer["params"]), ("cpu", "dtype=u32"))
        self.assertEqual(
            {key: other["verdict"] for key, other in found.items()},
            {"cold": "cpu", "occasional": "gpu"},
        )
        self.assertAlmostEqual(found["occasional"]["cpu_s"], 300e-6, places=7)
        said = next(change for change in answer["would_flip"] if change["topic"] == "situation")
        self.assertEqual(said["text"].count("turns the verdict"), 1)
        self.assertIn("the GPU wins (--situation occasional)", said["text"])

    def test_ask_takes_a_situation(self):
        answer = self.ask("toy", "--size", 150, "--situation", "occasional")
        self.assertEqual(
            (answer["verdict"], answer["params"]), ("gpu", "dtype=u32 situation=occasional")
        )
        self.assertEqual([other["situation"] for other in answer["situations"]], ["hot", "cold"])
        self.assertLess(answer["high"], 150)
        refused = self.breakeven("ask", "dot", "--situation", "warm", status=2).stderr
        self.assertIn("hot, cold, occasional", refused)

    def test_a_queue_says_when_the_host_needs_each_result(self):
        for workload, needs in (("dot", True), ("matmul", False)):
            answer = self.ask(workload, "--size", 8, "--sweep", "calls")
            said = next(change for change in answer["would_flip"] if change["topic"] == "queued")
            self.assertEqual("needs each result" in said["text"], needs)
            self.assertLess(answer["queued_s"], answer["resident_s"] - 50e-6)

    def test_a_wide_bracket_says_that_time_ran_out(self):
        for budget, wide in (("0.01s", True), ("100s", False)):
            options = ("--size", "20k", "--sweep", "size", "--budget", budget)
            answer = self.json("ask", "toy", *options, program=FAKE)
            self.assertEqual(answer["high"] > 4 * answer["low"], wide)
            self.assertEqual("ran out of time" in answer["would_flip"][0]["text"], wide)

    def test_every_situation_is_checked_on_the_real_cpu(self):
        for situation in ("cold", "occasional"):
            options = ("--size", 999, "--situation", situation, "--out", situation)
            self.breakeven("ask", "sort", *options, "--budget", "1s", **NO_GPU)
            rows = rows_of(self.folder / situation / "timings.csv")
            found = {
                (row["params"].split()[-1], row["status"])
                for row in rows
                if row["status"] != "too-slow"
            }
            self.assertEqual(found, {(f"situation={situation}", "ok")})


class Travel(Case):
    def crossings(self, name, **machine):
        self.report(Machine(sweeps=SWEEPS[:3], **machine).write(self.folder / name))
        rows = rows_of(self.folder / name / "breakeven.csv")
        return {(row["workload"], row["mode"]): row for row in rows if row["params"] == "dtype=f32"}

    def test_the_range_is_that_of_a_slower_and_a_faster_cpu(self):
        usual = self.crossings("usual")
        for end, speed in (("travel_low", 1 / 1.5), ("travel_high", 1.5)):
            other = self.crossings(end, cpu_flops=1e12 * speed, cpu_bytes=1e11 * speed)
            for mode in ("pageable", "pinned", "resident"):
                row, there = usual["matmul", mode], float(other["matmul", mode]["best_guess"])
                bracket = [float(row["low"]), float(row["high"])]
                expected = (min if speed < 1 else max)(there, *bracket)
                self.assertLess(abs(math.log(float(row[end]) / expected)), 0.06, (end, mode))
        self.assertEqual(usual["dot", "pageable"]["travel_low"], "")
        self.assertIn("worked out, not measured", self.report("usual", "--details").stdout)

    def test_runs_of_one_kind_merge(self):
        machines = {
            "slow": Machine(cpu_flops=4e11),
            "usual": Machine(),
            "fast": Machine(cpu_flops=2.5e12),
            "other": Machine(cpu_flops=1e10, facts={"cpu": "Another CPU"}),
            "cut": Machine(cpu_flops=1e10, facts={"duration_s": ""}),
        }
        for name, machine in machines.items():
            machine.sweeps = SWEEPS[:1]
            machine.write(self.folder / name)
        printed = self.breakeven("compare", *machines, PATH="").stdout
        rows = {row["mode"]: row for row in rows_of(self.folder / "comparison/merged.csv")}
        found = [rows["pageable"][key] for key in ("runs", "outcome", "low", "high")]
        self.assertEqual(found, ["3", "crosses", "256", "2048"])
        self.assertRegex(printed, "3 like slow +256–2,048")

    def test_never_merges_to_the_sizes_that_all_runs_measured(self):
        name, params, axis, sizes, cost = SWEEPS[2]
        for folder, count in (("short", 4), ("long", 9)):
            Machine(sweeps=[(name, params, axis, sizes[:count], cost)]).write(self.folder / folder)
        self.breakeven("compare", "short", "long", PATH="")
        rows = {row["mode"]: row for row in rows_of(self.folder / "comparison/merged.csv")}
        self.assertEqual(
            (rows["pageable"]["outcome"], rows["pageable"]["high"]), ("never", "65536")
        )


unittest.main()
