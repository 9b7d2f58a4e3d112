"""gnuplot draws every plot without complaint, and stored text stays text."""

import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from blackbox import Case, rows_of, skip
from imagined import SWEEPS, Machine

if not shutil.which("gnuplot"):
    skip("no gnuplot")


def marks_in(svg):
    """Its texts, lines and areas."""
    marks = [
        (part.text or "").strip() or part.get("d") or part.get("points")
        for part in ElementTree.parse(svg).iter()
    ]
    return [mark for mark in marks if mark]


class Plots(Case):
    def test_every_kind_is_drawn_twice_and_can_be_drawn_again(self):
        results = Machine().write(self.folder / "it's a `folder`")
        self.assertNotIn(".gp", self.breakeven("report", results).stderr)
        names = [f"sort-{kind}" for kind in ("time", "speedup", "phases", "shrink", "reuse")]
        names += [f"machine-{kind}" for kind in ("roofline", "divergence", "energy")]
        names += ["map-by-size", "map-by-time"]
        for name in names:
            plot = results / "plots" / name
            self.assertEqual(plot.with_suffix(".png").read_bytes()[:4], b"\x89PNG")
            drawn = marks_in(plot.with_suffix(".svg"))
            self.assertGreater(len(drawn), 10)
            plot.with_suffix(".svg").unlink()
            subprocess.run(["gnuplot", "-d", f"{name}.gp"], cwd=plot.parent, check=True)
            self.assertEqual(marks_in(plot.with_suffix(".svg")), drawn)

    def test_names_stay_text(self):
        name = '=<script>%s`touch ran`\'\n;system("touch ran")\\'
        machine = Machine(sweeps=[(name, *SWEEPS[0][1:])], facts={"gpu": name})
        results = machine.write(self.folder / "imagined")
        done = self.breakeven("report", results)
        self.assertNotIn("No plots", done.stderr)
        self.assertEqual(list(self.folder.rglob("ran")), [])
        self.assertNotIn("=<script", (results / "report.html").read_text(encoding="utf-8"))
        self.assertEqual(rows_of(results / "breakeven.csv")[0]["workload"], "'" + name)
        self.assertEqual(self.json("report", results)[0]["workload"], name)
        (plot,) = (results / "plots").glob("*-speedup.svg")
        self.assertIn("=<script>", "".join(ElementTree.parse(plot).getroot().itertext()))

    def test_a_roofline_with_no_workload_on_it_draws_without_complaint(self):
        machine = Machine(sweeps=[SWEEPS[1]], has_gpu=False)
        results = machine.write(self.folder / "imagined")
        self.assertNotIn(".gp", self.breakeven("report", results).stderr)
        self.assertIn("CPU", marks_in(results / "plots/machine-roofline.svg"))

    def test_a_run_with_no_break_even_draws_without_complaint(self):
        results = Machine(sweeps=SWEEPS[:1], launch_s=1).write(self.folder / "imagined")
        self.assertNotIn(".gp", self.breakeven("report", results).stderr)
        self.assertIn("the CPU wins", marks_in(results / "plots/map-by-size.svg"))

    def test_a_generated_port_that_loses_is_neither_a_loss_nor_a_close_race(self):
        facts = {"hand_tuned_size": 4096, "hand_tuned_s": 0.003}
        results = Machine(sweeps=SWEEPS[:1], gpu_flops=1e11, facts=facts).write(self.folder / "own")
        self.assertNotIn("never", self.report(results, "--details").stdout)
        self.assertRegex((results / "plots/map-by-size.dat").read_text(), "^# unknown\n[^#]*$")
        self.assertNotIn("0 of 1", (results / "report.html").read_text(encoding="utf-8"))

    def test_crowded_labels_make_room(self):
        sizes = [2**i for i in range(20)]
        sweeps = [(name, "dtype=f32", "size", sizes, SWEEPS[2][4]) for name in ("a", "b", "c")]
        results = Machine(sweeps=sweeps).write(self.folder / "imagined")
        self.breakeven("report", results)
        for kind in ("phases", "reuse"):
            marks = marks_in(results / f"plots/a-{kind}.svg")
            self.assertEqual(
                [size in marks for size in ("32.8k", "65.5k", "131k")], [False, True, False]
            )
        rows = (results / "plots/machine-roofline.dat").read_text().splitlines()
        places = [float(row.split()[3]) for row in rows if row.endswith(('"a"', '"b"', '"c"'))]
        self.assertTrue(places[2] > 1.4 * places[1] > 1.4**2 * places[0])

    def test_every_name_on_a_crowded_roofline_is_within_its_axis(self):
        sweeps = [(f"work{i}", *SWEEPS[0][1:3], [4096], SWEEPS[0][4]) for i in range(20)]
        results = Machine(sweeps=sweeps).write(self.folder / "imagined")
        self.report(results)
        rows = (results / "plots/machine-roofline.dat").read_text().splitlines()
        places = {float(row.split()[3]) for row in rows if '"work' in row}
        self.assertTrue(len(places) == 20 and 0.1 < min(places) < max(places) < 1e4)

    def test_a_tall_map_repeats_its_scale_at_the_top(self):
        for rows, scales in [(3, 1), (20, 2)]:
            sweeps = [(f"work{i}", *SWEEPS[0][1:]) for i in range(rows)]
            results = Machine(sweeps=sweeps).write(self.folder / f"{rows}-rows")
            self.assertNotIn(".gp", self.breakeven("report", results).stderr)
            self.assertEqual(marks_in(results / "plots/map-by-size.svg").count("100"), scales)

    def test_a_row_label_is_no_format(self):
        results = Machine(sweeps=[("100%s %g", *SWEEPS[0][1:])]).write(self.folder / "imagined")
        self.assertNotIn(".gp", self.breakeven("report", results).stderr)
        self.assertIn("100%s %g", marks_in(results / "plots/map-by-size.svg"))


unittest.main()
