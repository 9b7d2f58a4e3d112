"""A report's page in headless Chromium: alone in a folder, on a phone and in print."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from blackbox import MACHINES, Case, rows_of, skip
from imagined import SWEEPS, Machine, drop

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM or not shutil.which("gnuplot"):
    skip("no Chromium or no gnuplot")

# A frame, as the window itself cannot be made as narrow as a phone.
FRAME = """<!DOCTYPE html>
<iframe src="report.html" SANDBOX width="360" height="700"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: all("img").map((image) => image.naturalWidth > 0 && image.width > 280),
    outside: all("[src]:not([src^='data:']), link").length,
    firstPicture: all("img")[0].getBoundingClientRect().bottom,
    firstTableOverflow: all(".scroll")[0].scrollWidth - all(".scroll")[0].clientWidth,
    explorer: page.querySelector("#explorer").offsetHeight > 0,
    unnamed: all("input, select").filter((box) => !box.labels.length && !box.ariaLabel).length,
    deadLinks: all("a").filter((link) => !page.querySelector(link.hash)).length,
    headings: all("h2").map((heading) => heading.textContent),
  });
}</script>"""
# Sets the controls as a reader would, and notes what the explorer shows after each choice.
EXPLORING = """<!DOCTYPE html><iframe src="report.html"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document;
  document.querySelector("pre").textContent = JSON.stringify(CHOICES.map((choice) => {
    for (const [name, value] of Object.entries(choice)) {
      const control = page.getElementsByName(name)[0];
      control.value = value;
      control.dispatchEvent(new Event("input", {bubbles: true}));
    }
    return [...page.querySelectorAll("#winner, #race p")].map((line) => line.textContent);
  }));
}</script>"""
# Lists the texts of inline plots that reach past their plot's edge.
CLIPPING = """<!DOCTYPE html><meta charset="utf-8">PLOTS<pre></pre>
<script>onload = () => {
  const texts = [...document.querySelectorAll("svg text")];
  const isClipped = (text) => {
    const box = text.getBoundingClientRect(), plot = text.closest("svg").getBoundingClientRect();
    return box.left < plot.left || box.right > plot.right;
  };
  document.querySelector("pre").textContent = JSON.stringify(
    [texts.length, texts.filter(isClipped).map((text) => text.textContent.trim())]);
}</script>"""
SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
VERDICTS = {"gpu": "the GPU wins", "cpu": "the CPU wins", "tie": "it is a tie"}


def numbers_in(line):
    """The seconds, and for the GPU the speed-up and its interval."""
    found = re.search(r": ([\d.]+) (\w+) a call(?:, (.*)× \((.*?)–(.*?)\))?", line)
    gains = [float(text.replace(",", "")) for text in found.groups()[2:] if text]
    return [float(found[1]) * SECONDS[found[2]], *gains]


class Browser(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.reports = Path(scratch.name)

    def full_report(self, machine):
        """Its plots take long to draw, so the cases share it."""
        out = self.reports / machine.name
        if not out.exists():
            self.breakeven("report", machine, "--out", out)
        return out

    def chromium(self, *arguments):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--allow-file-access-from-files", f"--user-data-dir={self.folder / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        done = subprocess.run(
            [CHROMIUM, *flags, *arguments], capture_output=True, text=True, check=True, timeout=120
        )
        return done.stdout

    def seen_in(self, frame):
        (self.folder / "frame.html").write_text(frame)
        dumped = self.chromium("--dump-dom", (self.folder / "frame.html").as_uri())
        return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dumped)[1]))

    def page_alone(self, results):
        self.breakeven("report", results, "--out", self.folder / "whole")
        shutil.move(self.folder / "whole/report.html", self.folder / "report.html")

    def explore(self, *choices):
        return self.seen_in(EXPLORING.replace("CHOICES", json.dumps(choices)))

    def imagined(self, sweeps=SWEEPS):
        return Machine(sweeps=sweeps, staged_link=3e10).write(self.folder / "machine")

    def test_an_imagined_machines_page(self):
        self.check_page(self.imagined())

    def test_every_recorded_machines_page(self):
        for machine in MACHINES:
            with self.subTest(machine.name):
                self.check_page(machine)

    def check_page(self, results):
        whole = self.full_report(results)
        page = Path(shutil.copy(whole / "report.html", self.folder))
        # The link probe speaks through the estimates, and its own plot stays in the folder.
        plots = sum("transfer" not in svg.name for svg in whole.glob("plots/*.svg"))
        self.assertGreater(plots, 40)
        seen = self.seen_in(FRAME.replace("SANDBOX", ""))
        self.assertEqual(
            [seen[key] for key in ("overflow", "outside", "deadLinks", "unnamed")], [0] * 4
        )
        self.assertEqual(seen["images"], [True] * plots)
        self.assertLess(seen["firstPicture"], 700)
        self.assertEqual(seen["firstTableOverflow"], 0)
        self.assertEqual(
            seen["headings"][1:5], ["Explore", "Details", "Ten claims about GPUs", "matmul f32"]
        )
        self.assertEqual(seen["headings"][-2:], ["Machine", "Method"])
        without_scripts = self.seen_in(FRAME.replace("SANDBOX", 'sandbox="allow-same-origin"'))
        self.assertEqual((seen.pop("explorer"), without_scripts.pop("explorer")), (True, False))
        self.assertEqual(without_scripts, seen)

        self.chromium(f"--print-to-pdf={self.folder / 'page.pdf'}", page.as_uri())
        pages = len(re.findall(rb"/Type\s*/Page\b", (self.folder / "page.pdf").read_bytes()))
        self.assertIn(pages, range(5, 40))

    def test_no_label_is_cut_off(self):
        reports = map(self.full_report, (self.imagined(), *MACHINES))
        plots = [path.read_text() for report in reports for path in report.glob("plots/*.svg")]
        count, clipped = self.seen_in(CLIPPING.replace("PLOTS", "".join(plots)))
        self.assertGreater(count, 500)
        self.assertEqual(clipped, [])

    def assert_as_asked(self, lines, answer):
        winner, cpu, plain, tuned, kept = lines
        is_stored = answer["basis"] == "stored"
        shown = [numbers_in(line)[0] for line in (cpu, plain, kept)] + numbers_in(tuned)
        keys = [
            "cpu_s",
            "pageable_s",
            "resident_s",
            "gpu_s",
            "speedup",
            "speedup_low",
            "speedup_high",
        ]
        for number, key in zip(shown, keys, strict=True):
            slack = 0.05 if key.startswith("speedup_") and not is_stored else 0.006
            self.assertAlmostEqual(number / answer[key], 1, delta=slack, msg=(key, lines))
        self.assertEqual("interpolated" in "".join(lines), not is_stored, lines)
        if is_stored:
            self.assertIn(f"With tuned copies, {VERDICTS[answer['verdict']]}", winner)

    def test_the_explorer_shows_what_ask_answers(self):
        kept = ("mlp-forward", "dtype=f32 layers=784-256-128-10 keep=model", *SWEEPS[5][2:])
        machine = self.imagined([*SWEEPS[:3], kept])
        drop(machine, lambda size, mode: (size, mode) == (512, "staged"))
        self.page_alone(machine)
        sweeps = ["matmul", "matmul --dtype=f64", "dot", "mlp-forward --keep=model"]
        cases = [(row, size) for row in range(len(sweeps)) for size in (1024, 1500, 2048)]
        cases += [(0, 16), (0, 200), (0, 512), (0, 4096), (2, 2**26), (3, 3)]
        seen = self.explore(*({"workload": row, "size": size} for row, size in cases))
        for (row, size), lines in zip(cases, seen, strict=True):
            asked = [*sweeps[row].split(), f"--size={size}", "--machine", machine]
            self.assert_as_asked(lines, self.json("ask", *asked))

    def test_threads_calls_and_sizes_that_were_not_measured(self):
        machine = self.imagined(SWEEPS[:3])
        drop(machine, lambda size, mode: (size, mode) == (4096, "staged"))
        self.page_alone(machine)
        row = next(
            row
            for row in rows_of(self.folder / "whole/speedups.csv")
            if (row["workload"], row["position"], row["mode"]) == ("dot", str(2**26), "pageable")
        )
        calls = int(row["calls_to_repay_transfer"])
        one, beyond, unstaged, fewer, enough = self.explore(
            {"workload": 0, "threads": 1, "size": 64},
            {"threads": 0, "size": 5000},
            {"size": 4096},
            {"workload": 2, "size": 2**26, "calls": calls - 1},
            {"calls": calls},
        )
        answer = self.json("ask", "matmul", "--size=64", "--threads=1", "--machine", machine)
        self.assertAlmostEqual(numbers_in(one[3])[1] / answer["speedup"], 1, delta=0.006)
        self.assertEqual(beyond, ["That was measured only from 16 to 4,096."])
        self.assertEqual(unstaged[0], "With the data kept there, the GPU wins.")
        self.assertEqual(unstaged[3], "tuned copies: not measured at this size")
        self.assertTrue(numbers_in(fewer[2])[1] <= 1 <= numbers_in(enough[2])[1])
        self.assertIn("worked out", enough[2])

    def test_another_situation(self):
        cold = ("dot", "dtype=f32 situation=cold", "size", [4096, 16384], lambda n: (2 * n, 80 * n))
        self.page_alone(Machine(sweeps=[SWEEPS[2], cold]).write(self.folder / "machine"))
        (lines,) = self.explore({"situation": "cold", "size": 5000})
        self.assertEqual(numbers_in(lines[1]), [4e-6])
        asked = ["dot", "--size=5000", "--situation=cold", "--machine=machine"]
        self.assert_as_asked(lines, self.json("ask", *asked))


unittest.main()
