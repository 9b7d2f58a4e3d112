"""A report's page in headless Chromium: alone in a folder, on a phone and in print."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from blackbox import BUILD, MACHINES, RECORDED, ROOT, Case, rows_of, skip, write_rows
from imagined import SWEEPS, Machine, drop

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM or not shutil.which("gnuplot"):
    skip("no Chromium or no gnuplot")

# A frame, as the window itself cannot be made as narrow as a phone.
FRAME = """<!DOCTYPE html><meta charset="utf-8">FRAMES<pre></pre>
<script>const look = (page) => {
  const all = (query) => [...page.querySelectorAll(query)];
  const width = page.documentElement.clientWidth;
  const box = (part) => part.getBoundingClientRect();
  const smallestLetter = (image) => {
    const svg = atob(image.src.split(",")[1]);
    const sizes = [...svg.matchAll(/font-size="([\\d.]+)"/g)].map((found) => +found[1]);
    return Math.min(...sizes) * image.width / image.naturalWidth;
  };
  const seen = {
    overflow: page.documentElement.scrollWidth - width,
    cutOff: all("td, th").filter(
      (cell) => box(cell).right > width || cell.scrollWidth > cell.clientWidth + 1).length,
    letters: all("img").map(smallestLetter),
    untitled: all("img").filter((image) => !image.alt.includes(" ")).length,
    outside: all("[src]:not([src^='data:']), link").length,
    firstPicture: box(all("figure, .bar")[0]).top,
    explorer: all("#explorer, [href='#explorer']").filter((part) => part.offsetHeight).length,
    unnamed: all("input, select").filter((box) => !box.labels.length && !box.ariaLabel).length,
    deadLinks: all("a").filter((link) => !page.querySelector(link.hash)).length,
    headings: all("h2").map((heading) => heading.textContent),
  };
  const table = all("table:not(.labelled)")[0];
  table?.rows[2]?.scrollIntoView();
  return {...seen, firstHeadings: table && Math.round(box(table.tHead).top)};
};
onload = () => document.querySelector("pre").textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map((frame) => look(frame.contentDocument)));
</script>"""
WITHOUT_SCRIPTS = 'sandbox="allow-same-origin"'
# Sets the controls as a reader would, and notes what the explorer shows after each choice.
CHOOSING = """
const choose = (choice) => {
  for (const [name, value] of Object.entries(choice)) {
    const control = frames[0].document.getElementsByName(name)[0];
    const named = [...control.options || []].find((option) => option.text === value);
    const text = String(named ? named.value : value);
    if (control.options && control.value === text) continue;
    control.value = text;
    control.dispatchEvent(new Event("input", {bubbles: true}));
  }
};
const shown = () => {
  const page = frames[0].document, text = (id) => page.getElementById(id).textContent;
  const value = (name) => page.getElementsByName(name)[0].value;
  const race = [...page.querySelectorAll("#race p")].map((line) => line.textContent);
  return {notice: text("notice"), winner: text("winner"), race, size: value("size"),
          workload: value("workload")};
};
const tell = (seen) => document.querySelector("pre").textContent = JSON.stringify(seen);
"""
WITH_PAGE = f"""<!DOCTYPE html><meta charset="utf-8"><iframe src="report.html"></iframe><pre></pre>
<script>{CHOOSING}</script>"""
EXPLORING = (
    WITH_PAGE
    + "<script>onload = () => tell(CHOICES.map((choice) => (choose(choice), shown())))</script>"
)
# Makes a choice, goes to another page, and comes back.
RETURNING = (
    WITH_PAGE
    + """<script>onload = async () => {
  const loaded = () => new Promise((done) => document.querySelector("iframe").onload = done);
  const pause = () => new Promise((done) => setTimeout(done, 100));
  await pause();
  choose(CHOICE);
  const before = shown();
  frames[0].location = "other.html";
  await loaded();
  await pause();
  frames[0].history.back();
  await loaded();
  await pause();
  tell([before, shown()]);
}</script>"""
)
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
PROBES = ("intensity", "chains", "transfer", "branch")
SECONDS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
VERDICTS = {"gpu": "the GPU wins", "cpu": "the CPU wins", "tie": "it is a tie"}


def numbers_in(line):
    """The seconds, and for the GPU the speed-up and its interval."""
    found = re.search(r": ([\d.]+) (\w+) a call(?:, speed-up (.*)× \((.*?)–(.*?)\))?", line)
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

    def seen_in(self, frame, *flags):
        (self.folder / "frame.html").write_text(frame)
        dumped = self.chromium(*flags, "--dump-dom", (self.folder / "frame.html").as_uri())
        return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dumped)[1]))

    def page_alone(self, results):
        self.report(results, "--out", self.folder / "whole")
        shutil.move(self.folder / "whole/report.html", self.folder / "report.html")

    def explore(self, *choices):
        return self.seen_in(EXPLORING.replace("CHOICES", json.dumps(choices)))

    def imagined(self, sweeps=SWEEPS):
        return Machine(sweeps=sweeps, staged_link=3e10).write(self.folder / "machine")

    def on_a_phone(self, *pages):
        """Each is a file and its frame's attributes. What holds for every page is checked."""
        frames = [
            f'<iframe src="{name}" {more} width=390 height=800></iframe>' for name, more in pages
        ]
        all_seen = self.seen_in(FRAME.replace("FRAMES", "".join(frames)), "--hide-scrollbars")
        for (name, _), seen in zip(pages, all_seen, strict=True):
            faults = ("overflow", "cutOff", "untitled", "outside", "deadLinks", "unnamed")
            self.assertEqual([key for key in faults if seen[key]], [], name)
            self.assertGreater(min(seen["letters"], default=11), 10.9, name)
            self.assertLess(seen["firstPicture"], 600, name)
        return all_seen

    def test_the_pages_of_an_imagined_and_of_every_recorded_machine(self):
        reports = [self.full_report(results) for results in (self.imagined(), *MACHINES)]
        pages = [
            shutil.copy(out / "report.html", self.folder / f"{out.name}.html") for out in reports
        ]
        all_seen = self.on_a_phone(
            *((page.name, more) for page in pages for more in ("", WITHOUT_SCRIPTS))
        )
        for whole, seen, without_scripts in zip(
            reports, all_seen[::2], all_seen[1::2], strict=True
        ):
            # The link probe speaks through the estimates, and its own plot stays in the folder.
            plots = {svg.stem for svg in whole.glob("plots/*.svg")}
            self.assertEqual(plots, {png.stem for png in whole.glob("plots/*.png")})
            self.assertGreater(len(plots), 40)
            self.assertEqual(len(seen["letters"]), len(plots - {"transfer-speedup"}))
            self.assertEqual(seen["firstHeadings"], 0)
            self.assertEqual(
                seen["headings"][1:5], ["Explore", "Details", "Ten claims about GPUs", "matmul f32"]
            )
            self.assertEqual(seen["headings"][-2:], ["Machine", "Method"])
            self.assertEqual((seen.pop("explorer"), without_scripts.pop("explorer")), (2, 0))
            self.assertEqual(without_scripts | {"firstPicture": seen["firstPicture"]}, seen)

    def test_a_report_prints(self):
        page = self.full_report(RECORDED) / "report.html"
        self.chromium(f"--print-to-pdf={self.folder / 'page.pdf'}", page.as_uri())
        pages = len(re.findall(rb"/Type\s*/Page\b", (self.folder / "page.pdf").read_bytes()))
        self.assertIn(pages, range(5, 40))

    def test_the_other_pages_fit_a_phone(self):
        for name, has_gpu in (("cpu", False), ("gpu", True)):
            Machine(sweeps=SWEEPS[:1], has_gpu=has_gpu).write(self.folder / name)
        self.report("cpu")
        self.breakeven("compare", "cpu", "gpu", f"--name=gpu={'long' * 20}", "--cost=gpu=2")
        shutil.copytree(ROOT / "tests/compat/release-0.2/recording", self.folder / "watched")
        self.breakeven("watch", "watched", "--machine=gpu")
        pages = ("cpu/report.html", "comparison/compare.html", "watched/watch.html")
        self.on_a_phone(*((page, "") for page in pages))

    def test_no_label_is_cut_off(self):
        reports = map(self.full_report, (self.imagined(), *MACHINES))
        plots = [path.read_text() for report in reports for path in report.glob("plots/*.svg")]
        count, clipped = self.seen_in(CLIPPING.replace("PLOTS", "".join(plots)))
        self.assertGreater(count, 500)
        self.assertEqual(clipped, [])

    def assert_as_asked(self, seen, answer, is_stored=True):
        """Between stored sizes, the two interpolate their intervals differently."""
        for line, key in zip(
            seen["race"], ("cpu_s", "pageable_s", "tuned_s", "resident_s"), strict=True
        ):
            if answer[key]:
                self.assertAlmostEqual(
                    numbers_in(line)[0] / float(answer[key]), 1, delta=0.006, msg=seen
                )
            else:
                self.assertIn("not measured", line)
        if answer["tuned_s"]:
            keys = ("speedup", "speedup_low", "speedup_high")
            for number, key in zip(numbers_in(seen["race"][2])[1:], keys, strict=True):
                slack = 0.006 if is_stored or key == "speedup" else 0.05
                self.assertAlmostEqual(number / float(answer[key]), 1, delta=slack, msg=(key, seen))
        if is_stored:
            said = re.search("With tuned copies, (the .PU wins|it is a tie)", seen["winner"])
            self.assertEqual(said and said[1], VERDICTS.get(answer["verdict"]), (seen, answer))

    def test_it_agrees_with_ask_at_every_recorded_point(self):
        """A helper lists `ask`'s answers, as a process for each would take minutes."""
        for machine in (RECORDED, RECORDED / "all"):
            command = [BUILD / "test_stored_answers", "--print", machine]
            lines = subprocess.check_output(command, text=True).splitlines()[:-1]
            cases = [line.split("|") for line in lines[::3]]
            answers = list(csv.DictReader([lines[1], *lines[2::3]]))
            self.assertEqual({case[1] for case in cases}, {"hot", "cold", "occasional"})
            self.page_alone(machine)
            names = ("workload", "situation", "size", "threads")
            seen = self.explore(*(dict(zip(names, case, strict=True)) for case in cases))
            for shown, answer in zip(seen, answers, strict=True):
                self.assert_as_asked(shown, answer)

    def test_a_brackets_ends_are_clear_wins(self):
        self.page_alone(RECORDED)
        sweeps, choices, sentences = [], [], []
        for row in rows_of(self.folder / "whole/headline.csv"):
            params, _, situation = row["params"].partition(" situation=")
            if (row["workload"], params) not in sweeps:
                sweeps.append((row["workload"], params))
            if row["outcome"] != "crosses" or row["workload"] in PROBES:
                continue
            choice = {
                "workload": sweeps.index((row["workload"], params)),
                "situation": situation or "hot",
            }
            way = row["data"].replace("kept on the GPU", "the data kept there")
            for end, winner in (("low", "CPU"), ("high", "GPU")):
                choices.append(choice | {"size": row[end]})
                sentences.append(f"With {way}, the {winner} wins")
        self.assertGreater(len(choices), 20)
        for shown, sentence in zip(self.explore(*choices), sentences, strict=True):
            self.assertIn(sentence, shown["winner"])

    def test_the_explorer_shows_what_ask_answers(self):
        kept = ("mlp-forward", "dtype=f32 layers=784-256-128-10 keep=model", *SWEEPS[5][2:])
        machine = self.imagined([*SWEEPS[:3], kept])
        drop(machine, lambda size, mode: (size, mode) == (512, "staged"))
        self.page_alone(machine)
        sweeps = ["matmul", "matmul --dtype=f64", "dot", "mlp-forward --keep=model"]
        cases = [(row, size) for row in range(len(sweeps)) for size in (1024, 1500, 2048)]
        cases += [(0, 16), (0, 200), (0, 512), (0, 4096), (2, 2**26), (3, 3)]
        seen = self.explore(*({"workload": row, "size": size} for row, size in cases))
        for (row, size), shown in zip(cases, seen, strict=True):
            answer = self.json("ask", *sweeps[row].split(), f"--size={size}", "--machine", machine)
            is_stored = answer["basis"] == "stored"
            self.assert_as_asked(shown, answer, is_stored)
            self.assertEqual("interpolated" in "".join(shown["race"]), not is_stored, shown)

    def test_threads_calls_and_sizes_that_were_not_measured(self):
        machine = self.imagined(SWEEPS[:3])
        drop(machine, lambda size, mode: (size, mode) == (4096, "staged"))
        for name in ("timings.csv", "rounds.csv"):
            rows = rows_of(machine / name)
            kept = [row for row in rows if row["threads"] != "1" or int(row["size"]) <= 1024]
            write_rows(machine / name, kept)
        self.page_alone(machine)
        row = next(
            row
            for row in rows_of(self.folder / "whole/speedups.csv")
            if (row["workload"], row["position"], row["mode"]) == ("dot", str(2**26), "pageable")
        )
        calls = int(row["calls_to_repay_transfer"])
        one, untried, beyond, unstaged, fewer, enough, many = self.explore(
            {"threads": 1, "size": 64},
            {"size": 2000, "threads": 1},
            {"threads": 0, "size": 5000},
            {"size": 4096},
            {"workload": 2, "size": 2**26, "calls": calls - 1},
            {"calls": calls},
            {"calls": "1k"},
        )
        self.assert_as_asked(
            one, self.json("ask", "matmul", "--size=64", "--threads=1", "--machine", machine)
        )
        self.assertEqual(untried["size"], "2000")
        self.assertIn("With 1 thread the CPU was measured only from 16 to 1,024", untried["notice"])
        self.assertIn("tuned, 16 threads", untried["race"][0])
        self.assertEqual((beyond["size"], beyond["race"]), ("5000", []))
        self.assertIn("measured only from 16 to 4,096.", beyond["notice"])
        self.assertIn("With tuned copies, the GPU wins in any case.", unstaged["winner"])
        self.assertEqual(unstaged["race"][2], "tuned copies: not measured at this size")
        self.assertTrue(numbers_in(fewer["race"][1])[1] <= 1 <= numbers_in(enough["race"][1])[1])
        self.assertIn("worked out", enough["race"][1])
        self.assertIn("With plain copies, the CPU wins", fewer["winner"])
        self.assertIn("With plain copies, the GPU wins", many["winner"])

    def test_a_generated_port_that_loses_gives_no_verdict(self):
        facts = {"hand_tuned_size": 4096, "hand_tuned_s": 0.003}
        machine = Machine(sweeps=SWEEPS[:1], gpu_flops=1e11, facts=facts)
        self.page_alone(machine.write(self.folder / "machine"))
        (seen,) = self.explore({"size": 4096})
        self.assertNotIn("the CPU wins", seen["winner"])
        self.assertIn("but a hand-tuned one might", seen["winner"])
        self.assertIn("A hand-tuned one might win", seen["notice"])
        asked = self.json("ask", "matmul", "--size=4096", "--machine", self.folder / "machine")
        self.assertEqual(asked["verdict"], "unknown")

    def test_another_situation(self):
        sizes = [4096, 16384, 65536]
        cold = ("dot", "dtype=f32 situation=cold", "size", sizes, lambda n: (2 * n, 80 * n))
        machine = Machine(sweeps=[SWEEPS[2], cold]).write(self.folder / "machine")
        drop(machine, lambda size, mode: (size, mode) == (65536, "resident"))
        self.page_alone(machine)
        between, larger, unkept = self.explore(
            {"situation": "cold", "size": 5000},
            {"situation": "hot", "stop": 5},
            {"situation": "cold", "size": 65536, "calls": 100},
        )
        self.assertEqual(numbers_in(between["race"][0]), [4e-6])
        asked = ["dot", "--size=5000", "--situation=cold", "--machine=machine"]
        self.assert_as_asked(between, self.json("ask", *asked), is_stored=False)
        self.assertEqual(larger["size"], "1,048,576")
        self.assertIn("kept on the GPU was not measured here, so 100 calls", unkept["notice"])
        self.assertIn("With tuned copies, the CPU wins", unkept["winner"])
        self.assertIn("; measured", unkept["race"][1])

    def test_a_size_is_read_as_the_command_line_reads_it(self):
        machine = self.imagined(SWEEPS[2:3])
        self.page_alone(machine)
        typed = [
            "300k",
            "1M",
            "1.5m",
            "16Mi",
            "2^20",
            "2**12",
            "1e6",
            "1,048,576",
            "10_000",
            "300 k",
        ]
        typed += ["1.000", "1,5", "4096.5", "0", "-5", "0x1000", "1M2", "3 000", "1e30", "k"]
        for text, shown in zip(
            typed, self.explore(*({"size": text} for text in typed)), strict=True
        ):
            is_refused = "Give a whole number" in shown["notice"]
            asked = ("ask", "dot", f"--size={text}", "--machine", machine, "--format=json")
            done = self.breakeven(*asked, status=2 if is_refused else 0)
            if not is_refused:
                self.assert_as_asked(shown, json.loads(done.stdout), is_stored=False)

    def test_coming_back_redraws_it(self):
        self.page_alone(self.imagined(SWEEPS[:4]))
        (self.folder / "other.html").write_text("<!DOCTYPE html>")
        frame = RETURNING.replace("CHOICE", json.dumps({"workload": 3, "size": "1M"}))
        before, after = self.seen_in(frame, "--virtual-time-budget=5000")
        self.assertEqual(before["workload"], "3")
        self.assertEqual(after, before)


unittest.main()
