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
        for name in names:
            plot = results / "plots" / name
            self.assertEqual(plot.with_suffix(".png").read_bytes()[:4], b"\x89PNG")
            drawn = marks_in(plot.with_suffix(".svg"))
            self.assertGreater(len(drawn), 10)
            plot.with_suffix(".svg").unlink()
            subprocess.run(["gnuplot", "-d", f"{name}.gp"], cwd=plot.parent, check=True)
            self.assertEqual(marks_in(plot.with_suffix(".svg")), drawn)

    def test_names_stay_text(self):
        name = '=<script>`touch ran`\'\n;system("touch ran")\\'
        machine = Machine(sweeps=[(name, *SWEEPS[0][1:])], facts={"gpu": name})
        results = machine.write(self.folder / "imagined")
        done = self.breakeven("report", results)
        self.assertNotIn("No plots", done.stderr)
        self.assertEqual(list(self.folder.rglob("ran")), [])
        self.assertNotIn("<script>", (results / "report.html").read_text(encoding="utf-8"))
        self.assertEqual(rows_of(results / "breakeven.csv")[0]["workload"], "'" + name)
        self.assertEqual(self.json("report", results)[0]["workload"], name)
        (plot,) = (results / "plots").glob("*-speedup.svg")
        self.assertIn("=<script>", "".join(ElementTree.parse(plot).getroot().itertext()))


unittest.main()
