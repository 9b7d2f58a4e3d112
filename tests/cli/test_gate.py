"""`compare --fail-on-regression` stops a broken run, and lets an unchanged one pass."""

import csv
import random
import shutil
import subprocess
import unittest

from blackbox import BUILD, RECORDED, Case, rows_of
from imagined import SWEEPS, Machine

TIMES = ("median_s", "low_s", "high_s")
KEY = ("workload", "params", "size", "variant", "threads", "mode")


def all_rows(folder):
    return rows_of(folder / "timings.csv") + rows_of(folder / "rounds.csv")


def slowed(row, factor):
    return row | {name: float(row[name]) * factor for name in TIMES if row[name]}


def untimed(row, status):
    return row | {"status": status} | dict.fromkeys(TIMES, "")


def on_gpu(row):
    return row["side"] == "gpu"


class Gate(Case):
    def store(self, name, rows, like):
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        shutil.copy(like / "machine.csv", folder)
        for file, first in (("timings.csv", True), ("rounds.csv", False)):
            with open(folder / file, "w", newline="", encoding="utf-8") as out:
                writer = csv.DictWriter(out, rows[0].keys())
                writer.writeheader()
                writer.writerows(row for row in rows if (row["round"] == "0") == first)
        return folder

    def alarms(self, before, after, like):
        folders = self.store("before", before, like), self.store("after", after, like)
        command = [BUILD / "breakeven", "compare", *folders, "--fail-on-regression"]
        done = subprocess.run(
            command, cwd=self.folder, env={"PATH": ""}, capture_output=True, check=False
        )
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.returncode

    def kinds(self, change):
        """What the gate finds when the recorded run is changed so."""
        rows = [row for row in map(change, all_rows(RECORDED)) if row]
        after = self.store("after", rows, RECORDED)
        self.breakeven("compare", RECORDED, after, "--fail-on-regression", status=1, PATH="")
        found = rows_of(self.folder / "comparison/regressions.csv")
        return {row["change"] for row in found}, {row["workload"] for row in found}

    def test_a_case_that_lost_its_time(self):
        for status in ("wrong", "failed", "too-slow"):

            def change(row, status=status):
                return untimed(row, status) if on_gpu(row) and row["workload"] == "sort" else row

            self.assertEqual(self.kinds(change), ({status}, {"sort"}))

    def test_one_wrong_variant_among_right_ones(self):
        def change(row):
            case = row["workload"], row["size"], row["variant"], row["mode"]
            return untimed(row, "wrong") if case == ("dot", "4096", "plain", "resident") else row

        self.assertEqual(self.kinds(change), ({"wrong"}, {"dot"}))

    def test_what_is_absent(self):
        for gone in (
            lambda _: True,
            lambda row: row["mode"] == "pinned",
            lambda row: row["size"] == "4096",
            lambda row: int(row["size"]) > 1024,
        ):

            def change(row, gone=gone):
                return None if row["workload"] == "tree" and gone(row) else row

            self.assertEqual(self.kinds(change), ({"absent"}, {"tree"}))

    def test_short_calls_alone(self):
        def change(row):
            return (
                slowed(row, 3) if row["status"] == "ok" and float(row["median_s"]) < 1e-4 else row
            )

        self.assertEqual(self.kinds(change)[0], {"slower"})

    def test_what_the_clock_decides_is_no_regression(self):
        def kept(row):
            size = int(row["size"])
            refined, last = size & (size - 1), row["workload"] == "tree" and size == 2**20
            return not refined and not last

        rows = all_rows(RECORDED)
        self.assertEqual(self.alarms(rows, [*filter(kept, rows)], RECORDED), 0)

    def test_an_added_size_with_every_mode_may_be_absent(self):
        like = Machine(sweeps=SWEEPS[:1]).write(self.folder / "like")
        rows = all_rows(like)
        added = [row | {"size": 88} for row in rows if row["size"] == "64"]
        early = [row for row in rows if int(row["size"]) <= 128]
        before = [*early, *added, *(row for row in rows if row not in early)]
        self.assertEqual(self.alarms(before, rows, like), 0)
        self.assertEqual(self.alarms(before, [r for r in before if r["size"] != "64"], like), 1)

    def test_a_failure_that_was_retried_or_known_is_no_regression(self):
        rows = all_rows(RECORDED)
        self.assertEqual(self.alarms(rows, [untimed(rows[0], "failed"), *rows], RECORDED), 0)
        rows[0] = untimed(rows[0], "wrong")
        self.assertEqual(self.alarms(rows, rows, RECORDED), 0)

    def test_an_unfinished_run(self):
        before = Machine().write(self.folder / "before")
        after = Machine(facts={"duration_s": ""}).write(self.folder / "after")
        done = self.breakeven("compare", before, after, "--fail-on-regression", status=1, PATH="")
        self.assertIn("the second run did not finish", done.stderr)

    def test_seeded_pairs(self):
        """Rounds scatter as on an H100, and one in 30 meets a disturbance."""
        like = Machine(sweeps=SWEEPS[:7], scatter=0, rounds=4).write(self.folder / "exact")
        exact = [
            row for row in all_rows(like) if row["variant"] == "tuned" and row["threads"] != "1"
        ]
        luck = random.Random(13)

        def measure(gpu_factor=1):
            def noisy(row):
                factor = luck.lognormvariate(0, 0.03 if on_gpu(row) else 0.12)
                factor *= luck.uniform(1, 2) if luck.random() < 1 / 30 else 1
                return slowed(row, factor * (gpu_factor if on_gpu(row) else 1))

            return [*map(noisy, exact)]

        self.assertLessEqual(sum(self.alarms(measure(), measure(), like) for _ in range(100)), 5)
        self.assertEqual(sum(self.alarms(measure(), measure(1.15), like) for _ in range(10)), 10)

    def test_halves_of_the_recorded_run(self):
        cases = {}
        for row in all_rows(RECORDED):
            cases.setdefault(tuple(row[name] for name in KEY), []).append(row)
        for split in (lambda c: (c[::2], c[1::2]), lambda c: (c[: len(c) // 2], c[len(c) // 2 :])):
            halves = [], []
            for case in cases.values():
                for half, rows in zip(
                    halves, split(case) if case[1:] else (case, case), strict=True
                ):
                    half += [row | {"round": str(i)} for i, row in enumerate(rows)]
            for before, after in (halves, halves[::-1]):
                self.assertEqual(self.alarms(before, after, RECORDED), 0)
                slower = [slowed(row, 1.15) if on_gpu(row) else row for row in after]
                self.assertEqual(self.alarms(before, slower, RECORDED), 1)


unittest.main()
