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
PARALLEL = "--items 1e9 --launches 1"


class Estimate(Case):
    def setUp(self):
        super().setUp()
        self.machine = WHOLE.write(self.folder / "whole")

    def estimate(self, line, machine=None):
        return self.json("estimate", "--machine", machine or self.machine, *line.split())

    def told(self, line, machine=None):
        """With enough items, in one launch, unless the line says otherwise."""
        return self.estimate(f"{PARALLEL} {line}", machine)

    def said(self, line):
        printed = self.breakeven("estimate", "--machine", self.machine, *line.split()).stdout
        return " ".join(printed.split())

    def test_the_model_by_hand(self):
        machine = Machine().write(self.folder / "machine")
        copies = self.told("--cpu-time 20ms --bytes-in 1GB --bytes-out 1GB --flops 1e6", machine)
        memory_s = 2.5**0.5 * 2e9 / 3e12
        self.assertAlmostEqual(copies["pinned_s"], 2e9 / 5e10 + memory_s, delta=1e-4)
        self.assertAlmostEqual(copies["pageable_s"], 2e9 / 8e9 + memory_s, delta=1e-4)
        self.assertEqual((copies["cause"], copies["managed_s"]), ("copies", None))
        flops = self.told("--cpu-time 10s --flops 3e12 --bytes-in 0", machine)
        # The CPU takes four times its ceiling, and the slow end 2.5 times as much again.
        self.assertAlmostEqual(flops["speedup_high"], 10 / (3e12 / 6e13), delta=0.1)
        self.assertAlmostEqual(flops["speedup_low"], 10 / (3e12 / 6e13) / 4 / 2.5, delta=0.1)
        self.assertEqual((flops["cause"], flops["verdict"]), ("arithmetic", "gpu"))

    def test_each_limit_is_named(self):
        for line, cause, verdict in [
            ("--cpu-time 2us --flops 200", "launch-latency", "cpu"),
            ("--cpu-time 5ms --bytes-in 1GB", "copies", "cpu"),
            ("--cpu-time 100ms --flops 1e9 --items 4", "parallelism", "cpu"),
            ("--cpu-time 1s --flops 1e12 --dtype f64", "f64-rate", "gpu"),
            ("--cpu-time 0.2s --flops 1e12 --branchiness high", "branches", "unknown"),
            ("--cpu-time 50ms --flops 1e10 --calls 1", "start-up", "cpu"),
            ("--cpu-time 1us --keep --calls 10000", "launch-latency", "cpu"),
            ("--cpu-time 1s --launches 1e6", "launch-latency", "cpu"),
            ("--cpu-time 1s --copies 1e6", "launch-latency", "cpu"),
        ]:
            with self.subTest(line=line):
                answer = self.told(f"--bytes-in 48 {line}")
                self.assertEqual((answer["cause"], answer["verdict"]), (cause, verdict))
                if verdict != "unknown":
                    self.assertTrue(
                        answer["speedup_low"] < answer["speedup"] <= answer["speedup_high"]
                    )
                    self.assertAlmostEqual(
                        answer["cpu_s"] / answer["gpu_s"] / answer["speedup"], 1, places=4
                    )

    def test_the_gpu_gets_no_verdict_until_its_slow_end_is_known(self):
        for counts, find_out in [
            ("", "bytes"),
            ("--items 1e8 --launches 1 --flops 1e12", "bytes"),
            ("--bytes-in 288MB --bytes-out 1MB", "items"),
            ("--bytes-in 288MB --flops 1e12 --launches 1", "items"),
            ("--bytes-in 288MB --items 1e8", "launches"),
        ]:
            with self.subTest(counts=counts):
                answer = self.estimate(f"--cpu-time 14s {counts}")
                self.assertEqual((answer["verdict"], answer["find_out"]), ("unknown", find_out))
                self.assertEqual(
                    [answer[key] for key in ("speedup", "speedup_low", "gpu_s")], [None] * 3
                )
                self.assertGreater(answer["speedup_high"], 1)
        close = self.told("--cpu-time 14s --bytes-in 288MB --items 500")
        self.assertEqual((close["find_out"], close["speedup"]), ("measurement", None))
        self.assertTrue(close["speedup_low"] < 1 < close["speedup_high"])

    def test_what_to_find_out_settles_it(self):
        def limit(line, pattern):
            figure, unit = re.search(pattern, self.estimate(line)["condition"]).groups()
            return float(figure.replace(",", "")) * {"": 1, "k": 1e3, "M": 1e6, "GiB": 2**30}[unit]

        def verdicts(line, amount):
            return [self.estimate(line.format(round(amount * by)))["verdict"] for by in (0.7, 1.3)]

        line = "--cpu-time 14s --bytes-in 288MB"
        items = limit(line, r"takes ([\d,.]+)([kM]?) or more, in one launch")
        self.assertEqual(verdicts(line + " --launches 1 --items {}", items), ["unknown", "gpu"])
        line += " --items 1e8"
        launches = limit(line, r"more than about ([\d,.]+)([kM]?),")
        self.assertEqual(verdicts(line + " --launches {}", launches), ["unknown", "cpu"])
        for line in ("--cpu-time 9s", "--cpu-time 1s --passes 1000 --keep"):
            each = limit(line, r"less than about ([\d.]+) (GiB)") / 2
            line += " --bytes-in {0} --bytes-out {0}"
            self.assertEqual(verdicts(line, each), ["unknown", "cpu"])

    def test_a_stencil_that_copies_on_every_step(self):
        answer = self.told(STENCIL)
        modes = {row["mode"]: row["speedup"] for row in answer["modes"]}
        self.assertEqual((answer["cause"], len(modes)), ("copies", 6))
        self.assertGreater(modes["resident"], 3 * answer["speedup"])
        pattern = (
            r"at most .* set by the copies.* kept on the GPU, a warm call's speed-up is at most"
        )
        self.assertRegex(self.said(STENCIL), pattern)

    def test_resident_data_still_makes_one_trip(self):
        line = "--cpu-time 20ms --bytes-in 4GB --bytes-out 4GB --flops 1e9"
        calls = int(self.told(line)["would_flip"][-1]["text"].split()[-1].rstrip("."))
        for count, wins in ((calls - 1, False), (calls, True)):
            resident = self.told(f"{line} --calls {count}")["modes"][-1]
            self.assertEqual(resident["speedup"] > 1, wins)

    def test_launches_passes_and_keep(self):
        machine = Machine().write(self.folder / "machine")
        line = "--cpu-time 20ms --bytes-in 1GB --bytes-out 1GB --flops 1e6"
        once = self.told(line, machine)
        more = self.told(f"{line} --launches 101 --passes 9", machine)
        added_s = 100 * 0.4 * 1e-5 + 8 * 2.5**0.5 * 2e9 / 3e12
        self.assertAlmostEqual(more["resident_s"] - once["resident_s"], added_s, delta=1e-6)
        for keep in ("--keep", "--keep all"):
            kept = self.told(f"{line} {keep} --calls 1000", machine)
            self.assertEqual(
                (once["verdict"], kept["verdict"], kept["mode"]), ("cpu", "gpu", "resident")
            )
            self.assertAlmostEqual(kept["gpu_s"], once["resident_s"] + 0.38 / 1000, delta=1e-6)

    def test_several_machines(self):
        slow, quick = (
            Machine(link=1e10).write(self.folder / "a"),
            Machine().write(self.folder / "b"),
        )
        line = f"--cpu-time 90ms --bytes-in 1GB --flops 1e6 {PARALLEL} --machine {quick}"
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
                    memory = max(peak.get(name, 0) for name in ("read", "read-cached", "copy"))
                    least_s = [(sent + back) / memory, flops / peak["f32"]]
                    link_s = [sent / peak["up-pinned"], back / peak["down-pinned"]]
                    if row["mode"] != "resident":
                        least_s += (
                            link_s if row["mode"] in ("staged", "overlapped") else [sum(link_s)]
                        )
                    self.assertGreaterEqual(row["gpu_low_s"], max(least_s) * 0.99999, (line, row))
        self.assertEqual(
            self.estimate("--cpu-time 16ms --bytes-in 1GB --flops 2.5e8")["verdict"], "cpu"
        )

    def test_a_time_alone(self):
        self.assertNotIn("should win", self.said("--cpu-time=9s"))
        self.assertEqual(self.estimate("--cpu-time 2us")["verdict"], "cpu")
        self.assertIn("Any copy would lose", self.estimate("--cpu-time=13us")["condition"])

    def test_data_that_does_not_fit_is_copied_for_each_pass(self):
        line = "--cpu-time 100s --bytes-in 200GB --passes"
        self.assertEqual([self.told(f"{line} {n}")["verdict"] for n in (1, 100)], ["gpu", "cpu"])

    def test_one_thread_is_compared_with_all(self):
        line = "--cpu-time 37ms --cpu-threads 1 --bytes-in 2.6MB --bytes-out 2.6MB"
        line += " --dtype f64 --flops 6e7"
        answer = self.told(line)
        self.assertAlmostEqual(answer["all_cores_cpu_s"], 0.037 / 16)
        self.assertAlmostEqual(answer["speedup"] / answer["all_cores_speedup"], 16, places=2)
        self.assertIn("other cores first", self.said(line))
        self.assertNotIn("other cores", self.said(f"{line} --items=1"))

    def test_the_cause_is_what_takes_the_time(self):
        line = "--cpu-time 400ms --cpu-threads 1 --bytes-in 11.5MB --bytes-out 11.5MB"
        line += " --dtype f64 --calls 1"
        self.assertEqual(self.told(line)["cause"], "start-up")
        bare = self.told("--cpu-time 10.4us --bytes-in 32 --dtype f64")
        self.assertEqual(bare["cause"], "launch-latency")
        self.assertLess(bare["gpu_s"], 30e-6)

    def flips(self, line):
        return {row["topic"]: row["text"] for row in self.told(line)["would_flip"]}

    def test_what_would_flip_it_does(self):
        text = self.flips("--cpu-time 20us --bytes-in 100kB --calls 100")["size"]
        factor = int(re.search(r"About ([\d,]+)×", text)[1].replace(",", ""))
        grown = f"--cpu-time {20 * factor}us --bytes-in {100 * factor}kB --calls 100"
        self.assertEqual(self.told(grown)["verdict"], "gpu")
        self.assertNotIn("resident", self.flips("--cpu-time 2s --bytes-in 200GB"))
        self.assertNotEqual(
            self.estimate("--cpu-time 2s --bytes-in 200GB --keep")["mode"], "resident"
        )
        sliced = self.flips("--cpu-time 1.3ms --bytes-in 32MiB --bytes-out 28MiB --flops 5e7")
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
        answer = self.told(f"{STENCIL} --share 1.1%")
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
            "too little to be worth a port",
        ):
            self.assertIn(words, text)
        self.assertNotIn("--flops", text)
        for share, limit in ((0.68, 3.125), (0.2, 1.25)):
            answer = self.estimate(f"--cpu-time 395s --share {share}")
            self.assertAlmostEqual(answer["program_speedup_high"], limit, places=4)

    def test_the_latest_local_machine_is_the_default(self):
        self.assertIn("data/machines/h200", self.json("estimate", "--cpu-time", "1s")["machine"])
        (self.folder / "results").mkdir()
        for name, date in (("b", "2025"), ("a", "2026"), ("c", "2024")):
            Machine(facts={"date": date}).write(self.folder / "results" / name)
        (self.folder / "results/junk").mkdir()
        self.assertEqual(self.json("estimate", "--cpu-time", "1s")["machine"], "results/a/")

    def test_it_holds_on_the_recorded_workloads_and_examples(self):
        """Its times. tests/unit/test_recorded_estimates.c holds its verdicts."""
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
            self.assertGreaterEqual(int(total["right_winners"]) / int(total["clear_cases"]), 0.75)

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
