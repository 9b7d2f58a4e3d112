"""The three headline columns, the map, and answers from stored results, on an imagined machine."""

import csv
import math
import re
import unittest

from blackbox import FAKE, NO_GPU, RECORDED, Case, rows_of
from imagined import SWEEPS, Machine, drop


def words(text):
    return " ".join(text.split())


class Headline(Case):
    def setUp(self):
        super().setUp()
        self.machine = Machine(sweeps=SWEEPS[:3], staged_link=3e10).write(self.folder / "machine")

    def brackets(self):
        self.report(self.machine)
        return {
            row["data"]: (row["outcome"], int(row["low"]), int(row["high"]))
            for row in rows_of(self.machine / "headline.csv")
            if (row["workload"], row["params"]) == ("matmul", "dtype=f32")
        }

    def test_tuned_copies_are_the_quicker_of_two(self):
        wanted = {
            "plain copies": (512, 1024),
            "tuned copies": (256, 512),
            "kept on the GPU": (128, 256),
        }
        self.assertEqual(self.brackets(), {key: ("crosses", *ends) for key, ends in wanted.items()})
        for size, mode in ((16, "pageable"), (1024, "staged")):
            self.assertEqual(self.ask("matmul", f"--size={size}")["mode"], mode)

    def test_one_table_and_the_rest_on_request(self):
        brief = self.breakeven("report", self.machine, PATH="").stdout
        self.assertRegex(brief, "plain copies +tuned copies +kept on the GPU")
        self.assertEqual(len(re.findall("^workload", brief, re.MULTILINE)), 1)
        self.assertIn("never won with copies (dot)", words(brief))
        whole = self.breakeven("report", self.machine, "--details", PATH="").stdout
        self.assertTrue(whole.startswith(brief) and "pinned" in whole[len(brief) :])

    def test_a_cell_leads_with_the_best_guess_or_names_a_tie(self):
        printed = self.breakeven("report", self.machine, PATH="").stdout
        guess = float(rows_of(self.machine / "headline.csv")[0]["best_guess"])
        self.assertIn(f" {round(guess, -1):.0f} (512–1,024) ", printed)
        self.assertNotRegex(printed, "a tie|disturbed")
        level = Machine(sweeps=SWEEPS[2:3], gpu_bytes=1e11).write(self.folder / "level")
        printed = self.breakeven("report", level, PATH="").stdout
        self.assertRegex(printed, r"never +a tie, \S+–67.1M")
        self.assertIn("ties with the CPU between", (level / "report.html").read_text())

    def test_disturbed_rounds_move_no_time_and_are_reported_apart(self):
        self.report(self.machine)
        before = rows_of(self.machine / "headline.csv")
        rounds = self.machine / "rounds.csv"
        copied = [row for row in rows_of(rounds) if row["round"] == "1" and row["side"] == "cpu"]
        with open(rounds, "a", newline="", encoding="utf-8") as file:
            for row in copied:
                slow = dict.fromkeys(("median_s", "low_s", "high_s"), 2 * float(row["median_s"]))
                csv.writer(file).writerow((row | slow | {"round": 3}).values())
        printed = words(self.breakeven("report", self.machine, PATH="").stdout)
        self.assertIn("disturbed rounds: 25% of the CPU's (2.00× as slow).", printed)
        after = rows_of(self.machine / "headline.csv")
        self.assertEqual(*([row["best_guess"] for row in rows] for rows in (before, after)))

    def test_a_brackets_ends_are_clear_wins(self):
        self.report(RECORDED, "--out", "recorded")
        points = {
            (row["workload"], row["params"], row["mode"], row["position"]): row
            for row in rows_of(self.folder / "recorded/speedups.csv")
        }
        brackets = rows_of(self.folder / "recorded/breakeven.csv")
        crossings = [row for row in brackets if row["outcome"] == "crosses"]
        self.assertGreater(len(crossings), 50)
        for row in crossings:
            sweep = row["workload"], row["params"], row["mode"]
            self.assertLess(float(points[(*sweep, row["low"])]["speedup_high"]), 1)
            self.assertGreater(float(points[(*sweep, row["high"])]["speedup_low"]), 1)

    def test_the_map_changes_colour_at_the_break_evens(self):
        self.report(self.machine)
        rows = rows_of(self.machine / "headline.csv")
        plain, tuned, kept = rows[:3]
        for name, column, ends in (
            ("size", "best_guess", (16, 4096)),
            ("time", "cpu_s", (3.072e-8, 0.1374)),
        ):
            blocks = (self.machine / f"plots/map-by-{name}.dat").read_text().split("\n\n\n")
            drawn = [float(x) for block in blocks for x in block.splitlines()[1].split()[2:4]]
            changes = [float(row[column]) for row in (kept, kept, tuned, tuned, plain, plain)]
            cuts = [ends[0], *changes, ends[1]]
            for got, wanted in zip(drawn, cuts, strict=True):
                self.assertAlmostEqual(got / wanted, 1, delta=0.002)
            self.assertEqual([len(block.splitlines()) - 1 for block in blocks], [3, 3, 2, 2])

    def zones(self):
        """The first row's: from, to, and who wins."""
        self.report(self.machine)
        blocks = (self.machine / "plots/map-by-size.dat").read_text().split("\n\n\n")
        return sorted(
            (float(row.split()[2]), float(row.split()[3]), title[2:])
            for title, *rows in map(str.splitlines, blocks)
            for row in rows
            if row.split()[1] == "0"
        )

    def test_the_map_ends_where_the_copies_were_last_measured(self):
        drop(self.machine, lambda size, mode: size > 256 and mode in ("pageable", "staged"))
        self.assertEqual(self.zones()[-1][1:], (256, "GPU, if data is kept there"))

    def test_the_map_shows_no_win_for_a_first_port_that_loses(self):
        self.assertEqual(self.zones()[-1][2], "GPU, even with plain copies")
        Machine(sweeps=SWEEPS[:1], staged_link=3e10, pageable_link=1e8).write(self.machine)
        self.assertEqual(self.zones()[-1][1:], (4096, "GPU, with tuned copies"))

    def test_a_lead_that_changes_back_is_no_tie(self):
        sweep = (*SWEEPS[0][:4], lambda n: (2 * n**3 if n < 4096 else 1, 12 * n**2))
        Machine(sweeps=[sweep], gpu_bytes=5e10).write(self.machine)
        zones = self.zones()
        self.assertEqual(zones[-1], (2896, 4096, "the CPU wins"))
        self.assertEqual(zones[-2][2], "GPU, with tuned copies")

    def test_only_what_is_interpolated_is_called_so(self):
        drop(self.machine, lambda size, mode: (size, mode) == (1024, "resident"))
        said = words(
            self.breakeven(
                "ask", "matmul", "--size=1024", "--threads=1", "--machine", self.machine
            ).stdout
        )
        self.assertIn("verdict was measured at this size, but some other", said)
        self.assertIn("the CPU has --threads 1", said)

    def ask(self, *arguments):
        return self.json("ask", *arguments, "--machine", self.machine, **NO_GPU)

    def test_a_stored_answer_at_a_measured_size(self):
        answer = self.ask("matmul", "--size=1024", "--dtype=f64")
        cpu_s, gpu_s = 2 * 1024**3 / 1e12, 5e-5 + 2 * 1024**3 / 5e13 + 24 * 1024**2 / 3e10
        self.assertEqual((answer["basis"], answer["verdict"]), ("stored", "gpu"))
        self.assertAlmostEqual(answer["speedup"], cpu_s / gpu_s, places=4)
        self.assertEqual(
            self.json("ask", "matmul", "--size=1024", "--calls=5", "--machine", RECORDED)["cause"],
            "start-up",
        )
        one = self.ask("matmul", "--size=1024", "--threads=1")
        self.assertAlmostEqual(one["cpu_s"] / cpu_s, 12, places=3)
        live = self.json("ask", "dot", "--size=1024", "--budget=0.3s", program=FAKE)
        self.assertEqual((set(live), live["basis"]), (set(answer), "measured"))

    def test_between_two_sizes_it_says_so(self):
        below, answer, above = (self.ask("matmul", f"--size={n}") for n in (1024, 1500, 2048))
        self.assertEqual((answer["basis"], answer["size"]), ("interpolated", 1500))
        self.assertAlmostEqual(answer["cpu_s"], 2 * 1500**3 / 1e12, places=7)
        wanted = below["gpu_s"] * (above["gpu_s"] / below["gpu_s"]) ** math.log2(1500 / 1024)
        self.assertAlmostEqual(answer["gpu_s"] / wanted, 1, places=4)
        said = self.breakeven("ask", "matmul", "--size=1500", "--machine", self.machine).stdout
        self.assertIn("INTERPOLATED between size = 1,024 and 2,048", words(said))

    def test_a_shape_of_equal_extents_is_read_off_the_sweep_by_edge(self):
        def cube(n):
            return (n**3, 8 * n**3)

        sweeps = [
            (name, f"dtype=f32{options}", "size", [16, 32, 64, 128], cube)
            for name, options in [
                ("matmul", ""),
                ("svd", ""),
                ("fft", " dims=2"),
                ("stencil", " dims=3 steps=10"),
            ]
        ]
        self.machine = Machine(sweeps=sweeps).write(self.folder / "cubes")
        for by_shape, by_edge in [
            ("matmul --shape=64x64x64", "matmul --size=64"),
            ("svd --shape=64x64", "svd --size=64"),
            ("fft --shape=48x48", "fft --size=48 --dims=2"),
            ("stencil --shape=64x64x64 --steps=10", "stencil --size=64 --dims=3 --steps=10"),
        ]:
            self.assertEqual(self.ask(*by_shape.split()), self.ask(*by_edge.split()))
        for other in [
            "stencil --shape=64x32x128 --steps=10",
            "stencil --shape=64x64x64 --steps=9",
            "fft --shape=32x32x32",
            "matmul --shape=32x64x64",
            "matmul --shape=64x64x64 --k=2",
        ]:
            self.assertEqual(self.ask(*other.split())["basis"], "nearest")

    def test_what_needs_a_measurement_gets_one_as_it_always_did(self):
        for flag in ("--cpu-only", "--out=out", "--save-output=c.csv"):
            self.assertEqual(
                self.ask("dot", "--size=64", "--budget=0.05s", flag)["basis"], "measured"
            )

    def test_data_that_never_moves_says_nothing_of_copies(self):
        name, params, *rest = SWEEPS[0]
        kept = Machine(sweeps=[(name, f"{params} keep=all", *rest)]).write(self.folder / "kept")
        said = words(self.report(kept).stdout)
        self.assertRegex(said, r"speed-up is [\d.]+× with the data kept there\.")
        self.assertNotIn("with tuned copies", said)

    def test_a_quick_plan_wins_few_calls_at_and_between_stored_sizes(self):
        """The imagined BLAS is a little slower, and here it needs no second to plan."""
        rows = rows_of(self.machine / "timings.csv")
        with open(self.machine / "timings.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, [*rows[0], "once_s", "plan_s"])
            writer.writeheader()
            for row in rows:
                plan_s = 1e-6 if row["variant"] == "blas" else 1
                writer.writerow({**row, "once_s": plan_s, "plan_s": plan_s})
        for size in (1024, 1500):
            question = ("matmul", f"--size={size}", "--calls=1")
            self.assertEqual(self.ask(*question)["cpu_variant"], "blas")
            self.assertEqual(self.ask(*question, "--threads=1")["cpu_threads"], 1)

    def test_few_calls_hear_of_the_staged_copies_that_many_would_repay(self):
        for name in ("timings.csv", "rounds.csv"):
            rows = rows_of(self.machine / name)
            with open(self.machine / name, "w", newline="") as file:
                writer = csv.DictWriter(file, {**rows[0], "once_s": ""})
                writer.writeheader()
                starts = {"host": 1e-6, "staged": 0.3}
                writer.writerows({**row, "once_s": starts.get(row["mode"], 0.2)} for row in rows)
        answer = self.ask("matmul", "--size=512", "--calls=2")
        self.assertEqual(answer["mode"], "pageable")
        self.assertRegex(answer["would_flip"][-1]["text"], "Staged ones .* calls repay that")

    def test_a_stored_answer_says_that_no_size_would_do(self):
        sweep = self.json("ask", "dot", "--size=4096", "--machine", RECORDED)["sweep"]
        largest = f"--size={sweep[-1]['position']}"
        said = self.breakeven("ask", "dot", largest, "--machine", RECORDED).stdout
        self.assertIn("0.25 flops for each byte copied, at any size", words(said))
        self.assertIn("\n  kept  ", said)

    def test_with_no_gpu_another_machines_answer_is_offered(self):
        asked = ["ask", "dot", "--size=4096", "--budget=0.3s"]
        stored = self.breakeven(*asked, "--machine", RECORDED).stdout
        said = self.breakeven(*asked, **NO_GPU).stdout
        verdict = re.search(r"The CPU wins.*?\)", words(stored))[0]
        self.assertIn(verdict, words(said.split("ANOTHER MACHINE")[1]))
        self.assertNotIn("ANOTHER", self.breakeven(*asked, "--cpu-only").stdout)
        self.assertNotIn("ANOTHER", self.breakeven(*asked, program=FAKE).stdout)

    def test_a_pattern_is_offered_from_the_run_of_every_suite(self):
        said = self.breakeven("ask", "scan", "--size=5000", "--budget=1s", **NO_GPU).stdout
        self.assertRegex(words(said), "ANOTHER MACHINE.* --machine .*h200/all")


unittest.main()
