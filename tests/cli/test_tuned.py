"""Tuned copies are one thing in every output, and a plain time never stands for them."""

import json
import re
import unittest

from blackbox import FAKE, RECORDED, Case, rows_of
from imagined import SWEEPS, TRANSFER, Machine, drop


def words(text):
    return " ".join(text.split())


class Tuned(Case):
    """Plain copies win from 1,024 here, staged ones from 512, and kept data from 256."""

    def setUp(self):
        super().setUp()
        self.machine = Machine(sweeps=SWEEPS[:1], staged_link=3e10).write(self.folder / "machine")

    def asked(self, size):
        return "ask", "matmul", f"--size={size}", "--machine", self.machine

    def brackets(self, *command):
        rows = self.json(*command, PATH="")
        return {row["mode"]: (row["outcome"], row["low"], row["high"]) for row in rows}

    def plotted(self, name):
        blocks = (self.machine / f"plots/matmul-{name}.dat").read_text().split("\n\n\n")
        return {title[2:]: len(rows) for title, *rows in map(str.splitlines, blocks)}

    def explorable(self):
        page = (self.machine / "report.html").read_text(encoding="utf-8")
        (workload,) = json.loads(re.search(r'id="measured">(.*?)</script>', page, re.DOTALL)[1])
        return [row[0] for row in workload["situations"]["hot"]["tuned"]]

    def test_scripts_get_them_too(self):
        other = Machine(sweeps=SWEEPS[:1], staged_link=3e10).write(self.folder / "other")
        for command in (["report", self.machine], ["compare", self.machine, other]):
            self.assertEqual(self.brackets(*command)["tuned"], ("crosses", 256, 512))
            printed = self.breakeven(*command, "--format=csv", PATH="").stdout
            self.assertIn(",tuned,crosses,256,512,", printed)
        merged = rows_of(self.folder / "comparison/merged.csv")[-1]
        self.assertEqual([merged[key] for key in ("mode", "low", "high")], ["tuned", "256", "512"])
        rows = rows_of(self.machine / "speedups.csv")
        marked = [row["mode"] for row in rows if row["tuned"] == "yes"]
        self.assertEqual(marked, ["pageable"] * 4 + ["staged"] * 5)
        answer = self.json(*self.asked(1024))
        self.assertEqual(answer["tuned_s"], answer["staged_s"])

    def test_a_size_with_plain_copies_alone_is_left_out_of_them(self):
        drop(self.machine, lambda size, mode: size in (32, 512) and mode == "staged")
        self.assertEqual(self.brackets("report", self.machine)["tuned"], ("crosses", 256, 1024))
        self.assertEqual(self.explorable(), [16, 64, 128, 256, 1024, 2048, 4096])
        self.assertEqual(self.plotted("speedup")["tuned copies"], 7)
        answer = self.json(*self.asked(512))
        self.assertEqual((answer["basis"], answer["verdict"]), ("interpolated", "gpu"))
        self.assertEqual(answer["gpu_s"], answer["tuned_s"])
        self.assertEqual(
            [row["position"] for row in answer["sweep"] if not row["gpu_s"]], [32, 512]
        )
        self.assertRegex(self.breakeven(*self.asked(512)).stdout, r"\n *512 +\S+ µs +not measured")

    def test_a_sweep_without_staging_has_none(self):
        drop(self.machine, lambda _, mode: mode == "staged")
        self.assertNotIn("tuned", self.brackets("report", self.machine))
        printed = self.report(self.machine, "--details").stdout
        self.assertRegex(printed, r"\(512–1,024\) +not measured +\d+ \(128–256\)")
        self.assertRegex(printed, r"4,096 +\S+ \(\S+\) +not measured")
        self.assertNotIn("with tuned copies", words(printed))
        for name in ("speedup", "time"):
            self.assertEqual(
                self.plotted(name).keys() & {"plain copies", "tuned copies"}, {"plain copies"}
            )
        shrink = (self.machine / "plots/matmul-shrink.gp").read_text()
        self.assertTrue("with tuned" not in shrink and "Tuned copies were not measured" in shrink)
        self.assertEqual(self.explorable(), [])
        page = (self.machine / "report.html").read_text(encoding="utf-8")
        self.assertIn("Tuned copies were not measured", page)

    def test_without_them_a_verdict_needs_other_grounds(self):
        drop(self.machine, lambda _, mode: mode == "staged")
        for size, verdict in ((128, "cpu"), (512, "unknown"), (1024, "gpu")):
            answer = self.json(*self.asked(size))
            self.assertEqual((answer["verdict"], answer["tuned_s"]), (verdict, None))
            self.assertEqual(
                answer["gpu_s"], None if verdict == "unknown" else answer["pageable_s"]
            )
            said = words(self.breakeven(*self.asked(size)).stdout)
            self.assertIn("Tuned copies were not measured at this size", said)

    def test_staged_copies_alone_give_an_answer(self):
        drop(self.machine, lambda _, mode: mode == "pageable")
        answer = self.json(*self.asked(512))
        self.assertEqual((answer["verdict"], answer["mode"]), ("gpu", "staged"))

    def test_an_estimate_has_them_with_or_without_the_transfer_probe(self):
        line = ["estimate", "--cpu-time=90ms", "--bytes-in=1GB", "--flops=1e9"]
        line += ["--items=1e9", "--launches=1", "--machine"]
        unprobed = self.json(*line, self.machine)
        self.assertEqual((unprobed["verdict"], unprobed["mode"]), ("gpu", "staged"))
        self.assertAlmostEqual(unprobed["tuned_s"], 1e9 / 5e10 + 2e9 / 1e11, delta=5e-4)
        weak = Machine(sweeps=[], cpu_bytes=2e10).write(self.folder / "weak")
        self.assertAlmostEqual(
            self.json(*line, weak)["tuned_s"], 1e9 / 5e10 + 2e9 / 2e10, delta=5e-4
        )
        probed = Machine(sweeps=[TRANSFER], staged_link=3e10).write(self.folder / "probed")
        answer = self.json(*line, probed)
        self.assertTrue(answer["tuned_s"] == answer["staged_s"] < answer["pageable_s"])

    def test_every_recorded_case_of_another_situation_gets_a_sound_answer(self):
        cases = {
            (row["workload"], row["size"], row["params"].split()[0], row["params"].split()[-1])
            for row in rows_of(RECORDED / "timings.csv")
            if "situation=" in row["params"] and row["mode"] in ("pageable", "staged")
        }
        self.assertGreater(len(cases), 20)
        for workload, size, *options in sorted(cases):
            flags = [f"--{option}" for option in (f"size={size}", *options)]
            said = words(self.breakeven("ask", workload, *flags, "--machine", RECORDED).stdout)
            self.assertNotRegex(said, r"\?|\bnan\b|no GPU was|(is|adds) -")

    def test_a_run_stages_in_probes_and_in_other_situations(self):
        self.breakeven("run", "toy", "--out=toy", status=2, program=FAKE, FAKE_COLD_GPU_S="2e-3")
        probe = ["run", "chains", "--size=4", "--steps=64", "--quick", "--out=probe"]
        self.breakeven(*probe, status=2, program=FAKE)
        for folder, sweeps in (("toy", 3), ("probe", 1)):
            sizes = {}
            for row in rows_of(self.folder / folder / "timings.csv"):
                if row["status"] == "ok" and int(row["size"]).bit_count() == 1:
                    sizes.setdefault((row["params"], row["mode"]), set()).add(int(row["size"]))
            plain = {params: found for (params, mode), found in sizes.items() if mode == "pageable"}
            self.assertEqual(len(plain), sweeps)
            for params, found in plain.items():
                surveyed = found & {4**power for power in range(7)}
                self.assertLessEqual(surveyed, sizes[params, "staged"], params)


unittest.main()
