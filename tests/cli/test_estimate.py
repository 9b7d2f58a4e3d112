"""estimate, on imagined machines, whose arithmetic can be done by hand, and on the recorded one."""

import re
import unittest
from itertools import product

from blackbox import FAKE, MACHINES, RECORDED, ROOT, Case, rows_of
from imagined import SWEEPS, TRANSFER, Machine

WHOLE = Machine(
    sweeps=[*SWEEPS[-3:], TRANSFER],
    staged_link=4e10,
    has_every_mode=True,
    facts={"gpu_memory_bytes": 8e10},
)
# On the fake's clock, a call takes the CPU a nanosecond for each item.
PLUGIN = """
#include <breakeven.h>
void fake_charge_cpu(double seconds);
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size;
    return NULL;
}
static const char *run(const BeCall *call) {
    memset(call->buffers[0], 0, 4 * call->count);
    fake_charge_cpu(1e-9 * call->count);
    return NULL;
}
BE_PLUGIN(registrar) {
    BeWorkload workload = {sizeof workload, "zeros", .describe = describe};
    BeVariant variant = {sizeof variant, "zeros", "mine", BE_CPU, .run = run};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, &variant, 1);
}
"""
STENCIL = "--cpu-time 8ms --bytes-in 32MiB --bytes-out 28MiB --flops 5e7 --calls 500"


class Estimate(Case):
    def setUp(self):
        super().setUp()
        self.machine = WHOLE.write(self.folder / "whole")

    def estimate(self, line, machine=None):
        return self.json("estimate", "--machine", machine or self.machine, *line.split())

    def said(self, line):
        printed = self.breakeven("estimate", "--machine", self.machine, *line.split()).stdout
        return " ".join(printed.split())

    def test_the_model_by_hand(self):
        machine = Machine().write(self.folder / "machine")
        memory_s = 1.25 * 2e9 / 3e12
        copies = self.estimate(
            "--cpu-time 20ms --bytes-in 1GB --bytes-out 1GB --flops 1e6", machine
        )
        self.assertAlmostEqual(copies["pinned_s"], 2e9 / 5e10 + memory_s, delta=1e-4)
        self.assertAlmostEqual(copies["pageable_s"], 2e9 / 8e9 + memory_s, delta=1e-4)
        self.assertEqual((copies["cause"], copies["managed_s"]), ("copies", None))
        flops = self.estimate("--cpu-time 10s --flops 3e12 --items 1e9", machine)
        # The CPU takes four times its ceiling, and the GPU inherits the root of that.
        self.assertAlmostEqual(flops["resident_s"], 1.25 * 2 * 3e12 / 6e13, delta=1e-4)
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

    def test_launches_passes_and_keep(self):
        machine = Machine().write(self.folder / "machine")
        line = "--cpu-time 20ms --bytes-in 1GB --bytes-out 1GB --flops 1e6"
        once = self.estimate(line, machine)
        more = self.estimate(f"{line} --launches 101 --passes 9", machine)
        added_s = 100 * 0.4 * 1e-5 + 8 * 1.25 * 2e9 / 3e12
        self.assertAlmostEqual(more["resident_s"] - once["resident_s"], added_s, delta=1e-6)
        for keep in ("--keep", "--keep all"):
            kept = self.estimate(f"{line} {keep} --calls 1000", machine)
            self.assertEqual(
                (once["verdict"], kept["verdict"], kept["mode"]), ("cpu", "gpu", "resident")
            )
            self.assertAlmostEqual(kept["gpu_s"], once["resident_s"] + 0.38 / 1000, delta=1e-6)

    def test_several_machines(self):
        slow, quick = (
            Machine(link=1e10).write(self.folder / "a"),
            Machine().write(self.folder / "b"),
        )
        line = f"--cpu-time 50ms --bytes-in 1GB --flops 1e6 --machine {quick}"
        answer = self.estimate(line, slow)
        self.assertEqual([row["verdict"] for row in answer["machines"]], ["cpu", "gpu"])
        self.assertEqual(answer["machine"], answer["machines"][1]["machine"])
        text = self.breakeven("estimate", "--machine", slow, *line.split(), "--format=csv").stdout
        self.assertEqual(len(text.splitlines()), 3)

    def test_no_estimate_passes_a_ceiling(self):
        for machine in (*MACHINES, ROOT / "tests/compat/format-1/results"):
            peak = {}
            for row in rows_of(machine / "ceilings.csv"):
                if row["side"] == "gpu":
                    peak[row["name"]] = max(peak.get(row["name"], 0), float(row["value"]))
            for sent, back, flops in product((1e3, 1e7, 1e9), (0, 3e6, 1e9), (1e3, 1e12)):
                line = f"--cpu-time 16ms --bytes-in {sent} --bytes-out {back} --flops {flops}"
                for row in self.estimate(line, machine)["modes"]:
                    least_s = [(sent + back) / peak["read"], flops / peak["f32"]]
                    link_s = [sent / peak["up-pinned"], back / peak["down-pinned"]]
                    if row["mode"] != "resident":
                        least_s += (
                            link_s if row["mode"] in ("staged", "overlapped") else [sum(link_s)]
                        )
                    self.assertGreaterEqual(row["gpu_low_s"], max(least_s) * 0.99999, (line, row))
        self.assertEqual(
            self.estimate("--cpu-time 16ms --bytes-in 1GB --flops 2.5e8")["verdict"], "cpu"
        )

    def test_a_time_alone_gets_a_condition_and_no_verdict(self):
        answer = self.estimate("--cpu-time 9s")
        self.assertEqual(
            (answer["verdict"], answer["speedup"], answer["modes"]), ("unknown", None, [])
        )
        most = float(re.search(r"less than about ([\d.]+) GiB.*--bytes-in", answer["condition"])[1])
        for share, verdict in ((0.49, "gpu"), (0.8, "cpu")):
            each = f"{share * most}GiB"
            self.assertEqual(
                self.estimate(f"--cpu-time 9s --bytes-in {each} --bytes-out {each}")["verdict"],
                verdict,
            )
        self.assertNotIn("should win", self.said("--cpu-time=9s"))
        self.assertEqual(self.estimate("--cpu-time 2us")["verdict"], "cpu")
        self.assertIn("Any copy would lose", self.estimate("--cpu-time=20us")["condition"])

    def test_passes_count_in_the_condition_and_for_data_that_does_not_fit(self):
        line = "--cpu-time 1s --passes 1000 --keep"
        most = float(re.search(r"about ([\d.]+) GiB", self.estimate(line)["condition"])[1])
        for share, verdict in ((0.49, "gpu"), (0.8, "cpu")):
            each = f"{share * most}GiB"
            answer = self.estimate(f"{line} --bytes-in {each} --bytes-out {each}")
            self.assertEqual(answer["verdict"], verdict)
        line = "--cpu-time 100s --bytes-in 200GB --passes"
        self.assertEqual(
            [self.estimate(f"{line} {n}")["verdict"] for n in (1, 100)], ["gpu", "cpu"]
        )

    def test_one_thread_is_compared_with_all(self):
        line = "--cpu-time 37ms --cpu-threads 1 --bytes-in 2.6MB --bytes-out 2.6MB"
        line += " --dtype f64 --flops 6e7"
        answer = self.estimate(line)
        self.assertAlmostEqual(answer["all_cores_cpu_s"], 0.037 / 16)
        self.assertAlmostEqual(answer["speedup"] / answer["all_cores_speedup"], 16, places=2)
        self.assertIn("other cores first", self.said(line))
        self.assertNotIn("other cores", self.said(f"{line} --items=1"))

    def test_the_cause_is_what_takes_the_time(self):
        line = "--cpu-time 400ms --cpu-threads 1 --bytes-in 11.5MB --bytes-out 11.5MB"
        line += " --dtype f64 --calls 1"
        self.assertEqual(self.estimate(line)["cause"], "start-up")
        bare = self.estimate("--cpu-time 10.4us --bytes-in 32 --dtype f64")
        self.assertEqual(bare["cause"], "launch-latency")
        self.assertLess(bare["gpu_s"], 30e-6)

    def flips(self, line):
        return {row["topic"]: row["text"] for row in self.estimate(line)["would_flip"]}

    def test_what_would_flip_it_does(self):
        text = self.flips("--cpu-time 20us --bytes-in 100kB --calls 100")["size"]
        factor = int(re.search(r"About ([\d,]+)×", text)[1].replace(",", ""))
        grown = f"--cpu-time {20 * factor}us --bytes-in {100 * factor}kB --calls 100"
        self.assertEqual(self.estimate(grown)["verdict"], "gpu")
        self.assertNotIn("resident", self.flips("--cpu-time 2s --bytes-in 200GB"))
        self.assertNotEqual(
            self.estimate("--cpu-time 2s --bytes-in 200GB --keep")["mode"], "resident"
        )
        sliced = self.flips("--cpu-time 1.2ms --bytes-in 32MiB --bytes-out 28MiB --flops 5e7")
        self.assertIn("overlapped", sliced["copies"])

    def test_a_loop_with_no_gpu_heeds_keep_and_calls(self):
        def estimated(*flags):
            question = ["ask", "--plugin", plugin, "--size=1e6", "--budget=0.2s", "--cpu-only"]
            answer = self.json(*question, "--machine", self.machine, *flags, program=FAKE)
            return answer["estimated"][0]["estimated_gpu_s"]

        plugin = self.compile(PLUGIN, "zeros.so")
        copied = estimated()
        self.assertLess(estimated("--keep=all"), copied / 3)
        self.assertGreater(estimated("--calls=2"), copied + 0.1)

    def test_calls_that_repay_start_up_repay_the_trip_too(self):
        answer = self.json(
            "ask", "toy", "--size=200", "--calls=9", program=FAKE, FAKE_CONTEXT_S="0.01"
        )
        said = next(row["text"] for row in answer["would_flip"] if row["topic"] == "calls")
        trip_s = answer["gpu_warm_s"] - answer["resident_s"]
        saving_s = answer["cpu_warm_s"] - answer["resident_s"]
        calls = float(re.search(r"after one round trip, ([\d,]+) do", said)[1].replace(",", ""))
        self.assertGreaterEqual(calls, (0.01 + trip_s) / saving_s)

    def test_cautions(self):
        self.assertEqual(self.estimate(STENCIL)["caution"], "")
        self.assertIn("does not fit", self.estimate("--cpu-time 9s --bytes-in 1TB")["caution"])
        for numbers in ("--bytes-in 10GB", "--flops 1e13"):
            self.assertIn("their units", self.estimate(f"--cpu-time 1ms {numbers}")["caution"])
        self.assertIn("too few", self.estimate("--cpu-time 10s --flops 1e6")["caution"])

    def test_amdahls_law(self):
        answer = self.estimate(f"{STENCIL} --share 1.1%")
        self.assertAlmostEqual(
            answer["program_speedup"], 1 / (0.989 + 0.011 / answer["speedup"]), places=4
        )
        text = self.said(f"{STENCIL} --share 1.1%")
        for words in (
            "is an estimate",
            "Imagined GPU",
            "Amdahl",
            "than 1.011×",
            "Assumed: f32",
        ):
            self.assertIn(words, text)
        self.assertNotIn("--flops", text)

    def test_the_latest_local_machine_is_the_default(self):
        self.assertIn("data/machines/h100", self.json("estimate", "--cpu-time", "1s")["machine"])
        (self.folder / "results").mkdir()
        for name, date in (("b", "2025"), ("a", "2026"), ("c", "2024")):
            Machine(facts={"date": date}).write(self.folder / "results" / name)
        (self.folder / "results/junk").mkdir()
        self.assertEqual(self.json("estimate", "--cpu-time", "1s")["machine"], "results/a/")

    def test_it_holds_on_the_recorded_workloads_and_examples(self):
        """The model was fitted to the workloads, and never to the examples."""
        for folder in (RECORDED, RECORDED / "examples"):
            self.report(folder, "--out", "report")
            total = rows_of(self.folder / "report/accuracy.csv")[0]
            self.assertEqual((total["workload"], total["mode"]), ("all", "with-copies"))
            self.assertGreater(int(total["cases"]), 100)
            self.assertLessEqual(float(total["median_error"]), 0.2)
            if folder == RECORDED:
                self.assertLessEqual(float(total["median_error"]), 0.15)
                self.assertLessEqual(abs(float(total["median_bias"])), 0.05)
            for row in rows_of(self.folder / "report/accuracy.csv"):
                if row["workload"] == "all" and row["mode"] in ("with-copies", "resident"):
                    self.assertGreaterEqual(int(row["in_range"]) / int(row["cases"]), 0.85)
            self.assertGreaterEqual(int(total["right_winners"]) / int(total["clear_cases"]), 0.95)

    def test_refusals(self):
        self.breakeven("ask", "dot", "--size", 9, "--cpu-only", "--budget", "0.1s", "--out", "cpu")
        for line, cause in [
            ("--bytes-in 1GB", "needs --cpu-time"),
            ("--cpu-time 1s --share 30", "such as 30%"),
            ("--cpu-time 1s --bytes-in lots", "such as 4096, 32MiB"),
            ("--cpu-time 0,125s", "write a decimal point"),
            ("--cpu-time 1s --bytes-in 1234,567MB", "write a decimal point"),
            ("--cpu-time 1s --flops 1.5,000", "write a decimal point"),
            ("--cpu-time 1s --passes 0.5", "at least 1"),
            ("--cpu-time 1s --items 0", "at least 1"),
            ("--cpu-time 1s --dtype i8", "f32 or f64"),
            ("--cpu-time 1s --branchiness very", "none, low"),
            ("--cpu-time 1s --machine nowhere", "not a results folder"),
            ("--cpu-time 1s --machine cpu", "no GPU's ceilings"),
        ]:
            with self.subTest(line=line):
                self.assertIn(cause, self.breakeven("estimate", *line.split(), status=2).stderr)


unittest.main()
