"""`report`: its derived tables, and results that have been edited or damaged."""

import csv
import html
import math
import re
import unittest

from blackbox import H100, RECORDED, Case, rows_of
from imagined import SWEEPS, Machine


class Report(Case):
    def setUp(self):
        super().setUp()
        self.results = Machine(sweeps=SWEEPS[:3]).write(self.folder / "imagined")

    def edit(self, name, change):
        path = self.results / name
        path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")

    def page(self):
        self.report(self.results)
        return (self.results / "report.html").read_text(encoding="utf-8")

    def words(self):
        page = re.sub(r"(?s)<(style|script|section)\b.*?</\1>|<[^>]*>", "", self.page())
        return html.unescape(page)

    def test_the_page_opens_with_its_answer_and_defines_its_terms(self):
        Machine(sweeps=SWEEPS[:3], has_every_mode=True).write(self.results)
        words = self.words()
        self.assertRegex(words, "(?s)^.{0,400}2 of 3 workloads with plain copies.*3 of 3 workloads")
        for term, meaning in {
            "plain copies": "pageable",
            "tuned copies": "staging",
            "kept on the GPU": "resident",
            "pinned": "page-locked",
            "bracket": "clearly wins",
            "never": "sizes that were measured",
            "managed": "unified memory",
            "roof": "limit",
            "dot\n": "dot product",
        }.items():
            self.assertIn(meaning, words[words.lower().index(term.lower()) :][:110], term)

    def test_a_row_links_to_its_section(self):
        page = self.page()
        links = re.findall(r'<td><a href="#(\w+)">(.*?)</a>', page)
        self.assertEqual({name for _, name in links}, {"matmul f32", "matmul f64", "dot"})
        for section, name in links:
            self.assertIn(f'<h2 id="{section}">{name}</h2>', page)

    def test_without_a_gpu_the_page_has_what_was_measured_and_a_next_step(self):
        Machine(sweeps=SWEEPS[:3], has_gpu=False).write(self.results)
        self.edit("ceilings.csv", lambda text: re.sub("gpu,.*\n", "", text))
        opening, rest = self.words().split("breakeven report data/machines/h200")
        self.assertIn("150× as fast as plain loops", opening)
        self.assertNotRegex(rest, "GPU(?! *$)|claim|copies|`")

    def test_the_page_names_no_folder(self):
        facts = {
            "input": "private data/x.csv (5 bytes), /home/private/my data/y.npy (7 bytes)",
            "flags": "-O3 -I/home/private/include",
            "no_blas": "cannot load /home/private/libblas.so",
            "cpu": "Ryzen w/ Radeon",
        }
        Machine(sweeps=SWEEPS[:1], facts=facts).write(self.results)
        words = self.words()
        self.assertNotIn("private", words)
        for kept in (
            "…/x.csv (5 bytes), …/y.npy",
            "-O3 …/include",
            "load …/libblas.so",
            "cpuRyzen w/",
        ):
            self.assertIn(kept, words)

    def test_brackets(self):
        self.report(self.results)
        found = {
            (row["workload"], row["mode"]): (row["outcome"], row["low"], row["high"])
            for row in rows_of(self.results / "breakeven.csv")
            if row["params"] == "dtype=f32"
        }
        # 2n^3 / 1e12 = 1e-5 + 2n^3 / 5e13 at n = 172; with 12n^2 bytes at 8 GB/s, at n = 782.
        self.assertEqual(found["matmul", "resident"], ("crosses", "128", "256"))
        self.assertEqual(found["matmul", "pageable"], ("crosses", "512", "1024"))
        self.assertEqual(found["dot", "pinned"], ("never", "1024", "67108864"))

    def test_reuse(self):
        self.report(self.results)
        rows = {
            row["position"]: row
            for row in rows_of(self.results / "speedups.csv")
            if (row["workload"], row["mode"]) == ("dot", "pageable")
        }
        moved = 8 * 2**22
        saving_s = moved / 1e11 - (1e-5 + moved / 3e12)
        self.assertEqual(
            int(rows["4194304"]["calls_to_repay_transfer"]),
            math.ceil((1e-5 + moved / 8e9) / saving_s),
        )
        self.assertEqual(rows["1024"]["calls_to_repay_transfer"], "")
        start = next(
            row["calls_to_repay_start"]
            for row in rows_of(self.results / "speedups.csv")
            if (row["workload"], row["mode"], row["position"]) == ("dot", "resident", "4194304")
        )
        self.assertEqual(int(start), math.ceil(0.3 / saving_s))

    def test_roofs(self):
        self.report(self.results)
        roofs = {
            (row["workload"], row["size"], row["mode"]): (
                row["roof"],
                round(float(row["share"]), 1),
            )
            for row in rows_of(self.results / "roofs.csv")
            if row["variant"] == "tuned" and row["threads"] != "1"
        }
        self.assertEqual(roofs["matmul", "4096", "host"], ("arithmetic", 0.8))
        self.assertEqual(roofs["matmul", "16", "resident"], ("launch", 1))
        self.assertEqual(roofs["dot", "67108864", "resident"], ("memory", 0.9))
        self.assertEqual(roofs["dot", "67108864", "pinned"], ("link", 1))

    def test_thousands_of_cases(self):
        sweeps = [("dot", f"dtype=f32 v={i}", *SWEEPS[2][2:]) for i in range(200)]
        folder = Machine(sweeps=sweeps, rounds=1).write(self.folder / "many")
        self.report(folder)
        cases = [int(row["cases"]) for row in rows_of(folder / "accuracy.csv")]
        self.assertGreater(max(cases), 1075)  # from there on, 0.5 ** cases is 0 as a double

    def test_no_recorded_case_is_above_its_roof(self):
        for folder in (RECORDED, RECORDED / "all", H100, RECORDED / "loops"):
            self.assertNotIn("ceiling", self.report(folder, "--out", folder.name).stderr)
            rows = rows_of(self.folder / folder.name / "roofs.csv")
            self.assertLess(max(float(row["share"]) for row in rows if row["roof"]), 1.1)

    def test_without_gnuplot_the_tables_still_come(self):
        done = self.report(self.results)
        self.assertIn("gnuplot is not installed", done.stderr)
        page = (self.results / "report.html").read_text(encoding="utf-8")
        self.assertIn("512–1,024", page)
        self.assertNotIn("<img", page)

    def test_a_german_spreadsheet_changes_nothing(self):
        before = self.report(self.results).stdout
        for path in ("machine", "timings", "rounds", "ceilings", "energy"):
            with open(self.results / f"{path}.csv", newline="", encoding="utf-8") as file:
                rows = [
                    [re.sub(r"(\d)\.(\d)", r"\1,\2", cell) for cell in row]
                    for row in csv.reader(file)
                ]
            with open(self.results / f"{path}.csv", "w", newline="", encoding="utf-16") as file:
                csv.writer(file, delimiter=";").writerows(row[::-1] for row in rows)
        self.assertEqual(self.report(self.results).stdout, before)

    def test_a_case_that_was_ever_wrong_has_no_result(self):
        self.edit("rounds.csv", lambda text: text.replace("resident,ok", "resident,wrong"))
        self.assertIn("gave a wrong answer", self.report(self.results).stderr)
        self.assertNotIn(
            "resident", {row["mode"] for row in rows_of(self.results / "breakeven.csv")}
        )

    def test_a_deleted_workload_stays_deleted(self):
        self.edit("timings.csv", lambda text: re.sub(r"dot,.*\n", "", text))
        self.assertNotIn("dot", self.report(self.results).stdout)

    def test_damage_is_named(self):
        for name, change, cause in [
            ("machine.csv", lambda text: text.replace("format,1", "format,2"), "newer breakeven"),
            ("machine.csv", lambda text: text + "simulated,yes\n", "simulated device"),
            ("timings.csv", lambda text: text.split("\n")[0] + "\n", "no timings"),
            ("timings.csv", lambda text: text[:-60], "cut off in line"),
            ("timings.csv", lambda text: text.replace("median_s", "time"), "no column 'median_s'"),
            (
                "timings.csv",
                lambda text: text.replace(",pinned,", ",pined,"),
                "'pined' is not a valid mode",
            ),
            (
                "timings.csv",
                lambda text: text.replace(",ok,", ",ok,-", 1),
                "positive size and time",
            ),
        ]:
            with self.subTest(cause=cause):
                Machine(sweeps=SWEEPS[:3]).write(self.results)
                self.edit(name, change)
                self.assertIn(cause, self.report(self.results, status=2).stderr)
        self.assertIn("not a results folder", self.report(self.folder, status=2).stderr)

    def test_no_recorded_report_has_a_figure_that_is_none(self):
        for folder in (RECORDED, RECORDED / "all", H100):
            text = self.report(folder, "--details", "--out", "again").stdout
            self.assertNotRegex(text, r"(?<![a-z])(inf|nan)(?![a-z])")

    def test_a_recorded_machine_named_from_elsewhere_is_pointed_to(self):
        self.assertIn(str(RECORDED), self.report("data/machines/h200", status=2).stderr)
        self.assertIn("no machine.csv", self.report("data/machines/none", status=2).stderr)


unittest.main()
