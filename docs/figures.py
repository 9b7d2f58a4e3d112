"""Fills the README's and the docs' figures in from the results in data/.

A figure stands between <!--=NAME ARGUMENTS--> and <!--/-->, where NAME is a method of Figures.
Every picture in docs/images is a plot of the report. With --check, nothing is written, and the exit
status says whether anything is out of date.
"""

import argparse
import csv
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MACHINE = ROOT / "data/machines/h200"
IN_FULL = MACHINE / "all"
H100 = ROOT / "data/machines/h100"
TRIED = ROOT / "data/programs/cavity.json"
FIGURE = re.compile(r"(<!--=([^>]+)-->)(.*?)(<!--/-->)", re.DOTALL)
PICTURE = re.compile(r"images/([\w-]+)\.svg")
UNLIKE_MODES = {"cpu", "managed"}  # the suite's is "managed-by-all-threads"
ACCURACY_ROWS = {"with-copies": "with copies", "resident": "kept on the GPU"}

Rows = list[dict[str, str]]


def rows_of(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def three_digits(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def scaled(value: float, units: list[str]) -> str:
    while value >= 999.5 and len(units) > 1:
        value, units = value / 1000, units[1:]
    return f"{three_digits(value)} {units[0]}"


def table(heads: list[str], rows: Iterable[list[str]], texts: int = 1) -> str:
    """The first `texts` columns are set to the left, and the others to the right."""
    rule = "|---" * texts + "|--:" * (len(heads) - texts) + "|"
    head, *lines = (f"| {' | '.join(cells)} |" for cells in [heads, *rows])
    return "\n".join(["", head, rule, *lines, "", ""])


def seconds(value: float) -> str:
    return scaled(value * 1e9, ["ns", "µs", "ms", "s"])


def quantity(name: str, value: float) -> str:
    """In the unit that its column or key implies."""
    if name.startswith("calls"):
        return f"{value:,.0f}"
    if name == "share":
        return f"{value:.0%}"
    if name == "bytes":
        return scaled(value, ["B", "kB", "MB", "GB"])
    return seconds(value) if name.endswith("_s") else three_digits(value) + "×"


class Figures:
    def __init__(self, program: Path, report: Path) -> None:
        def output(folder: Path, out: Path, draws: bool = False) -> str:
            """With no PATH, the program finds no gnuplot to wait for."""
            return subprocess.run(
                [program, "report", folder, "--out", out],
                env=None if draws else {"PATH": ""},
                check=True,
                capture_output=True,
                encoding="utf-8",
            ).stdout

        self._printed = output(MACHINE, report, draws=True)
        self._tried = json.loads(TRIED.read_text(encoding="utf-8"))
        self._accuracy = [("The workloads", rows_of(report / "accuracy.csv"))]
        for folder, title in [
            (H100, "The workloads on an H100"),
            (MACHINE / "examples", "The plug-ins"),
            (MACHINE / "loops", "The tried loops"),
        ]:
            output(folder, report / folder.name)
            self._accuracy.append((title, rows_of(report / folder.name / "accuracy.csv")))
        output(IN_FULL, report / "all")
        patterns = [
            {**row, "workload": "all"}
            for row in rows_of(report / "all/accuracy.csv")
            if row["workload"] == "all patterns"
        ]
        self._accuracy.append(("The patterns", patterns))
        self._examples = rows_of(report / "examples/headline.csv")
        self._points = rows_of(report / "speedups.csv")
        self._brackets = rows_of(report / "breakeven.csv")
        self._peers = rows_of(IN_FULL / "peers.csv")
        self._facts = {row["key"]: row["value"] for row in rows_of(MACHINE / "machine.csv")}
        self.is_current = self._brackets == rows_of(MACHINE / "breakeven.csv")

    def verdicts(self) -> str:
        """The terminal's table, which is its third paragraph."""
        *lines, footnote = self._printed.split("\n\n")[2].split("\n")
        head, *rows = (re.split("  +", line) for line in lines)
        return table(head, rows, 2) + footnote + "\n"

    def gist(self) -> str:
        return "\n" + self._printed.split("\n\n")[4].strip() + "\n"

    def tried(self, key: str) -> str:
        return quantity(key, self._tried[key])

    def tried_loop(self, key: str) -> str:
        """Of the hottest loop."""
        return quantity(key, self._tried["loops"][0][key])

    def fact(self, key: str) -> str:
        return seconds(float(self._facts[key])) if key.endswith("_s") else self._facts[key]

    def ceiling(self, side: str, name: str) -> str:
        """The best, at the most bytes and threads that it was measured with."""
        rows = [
            row
            for row in rows_of(MACHINE / "ceilings.csv")
            if (row["side"], row["name"]) == (side, name)
        ]
        if rows[0]["unit"] == "s":
            return seconds(min(float(row["value"]) for row in rows))
        best = max(rows, key=lambda row: (int(row["bytes"]), float(row["value"])))
        unit = best["unit"].replace("flop", "FLOP")
        return scaled(float(best["value"]), [prefix + unit for prefix in ("", "k", "M", "G", "T")])

    def point(self, workload: str, position: str, mode: str, column: str) -> str:
        wanted = (workload, position, mode)
        row = next(
            row for row in self._points if (row["workload"], row["position"], row["mode"]) == wanted
        )
        return quantity(column, float(row[column]))

    def example(self, workload: str, data: str) -> str:
        """`data` is the first word of a headline term."""
        rows = [{**row, "mode": row["data"].split()[0]} for row in self._examples]
        found = self.bracket(workload, data, rows)
        return f"from {found}" if " to " in found else found

    def accuracy(self) -> str:
        lines = []
        for title, rows in self._accuracy:
            for row in rows:
                if row["workload"] != "all" or row["mode"] not in ACCURACY_ROWS:
                    continue
                name = f"{title}, {ACCURACY_ROWS[row['mode']]}"
                errors = [f"{float(row['median_error']):.0%}", f"{float(row['median_bias']):+.0%}"]
                within = f"{int(row['in_range']) / int(row['cases']):.0%}"
                winners = f"{row['right_winners']} of {row['clear_cases']}"
                lines.append([name, row["cases"], *errors, within, winners])
        heads = [
            "Count",
            "Median error",
            "Median bias",
            "In range",
            "Clear cases with the right verdict",
        ]
        return table(["Cases", *heads], lines)

    def second_opinion(self) -> str:
        """The range of the ratios, over the modes that both programs time alike."""
        rows = rows_of(IN_FULL / "standalone.csv")
        ratios = [float(row["ratio"]) for row in rows if row["mode"] not in UNLIKE_MODES]
        return f"{min(ratios):.2f} to {max(ratios):.2f}"

    def bracket(self, workload: str, mode: str, rows: Rows | None = None) -> str:
        row = next(
            row
            for row in rows or self._brackets
            if (row["workload"], row["mode"]) == (workload, mode)
        )
        if row["outcome"] != "crosses":
            return row["outcome"]
        return f"{int(row['low']):,} to {int(row['high']):,}"

    def short_peers(self) -> str:
        lines = [
            [row["case"], f"{float(row['ratio']):.2f}", row["target"]]
            for row in self._peers
            if float(row["ratio"]) < 0.95 * float(row["target"])
        ]
        return table(["Case", "Ratio", "Target"], lines)

    def peer(self, *case: str) -> str:
        row = next(row for row in self._peers if row["case"] == " ".join(case))
        return f"{float(row['ratio']):.2f}×"

    def targets_met(self) -> str:
        """From the times, as the rounded ratio of a near miss may equal its target."""
        met = sum(
            float(row["peer_s"]) / float(row["ours_s"]) >= float(row["target"])
            for row in self._peers
        )
        return f"{met} of {len(self._peers)}"

    def hosts(self) -> str:
        """How many of the H200's hot brackets overlap those of the other hosts."""
        ours, *others = (
            {
                (row["workload"], row["params"], row["mode"]): (int(row["low"]), int(row["high"]))
                for row in rows
                if row["outcome"] == "crosses" and "situation=" not in row["params"]
            }
            for rows in [self._brackets, *map(rows_of, MACHINE.glob("hosts/breakeven-*.csv"))]
        )
        pairs = [(ours[key], other[key]) for other in others for key in ours.keys() & other.keys()]
        return f"{sum(a[0] <= b[1] and b[0] <= a[1] for a, b in pairs)} of {len(pairs)}"


def filled(text: str, figures: Figures) -> str:
    def fill(match: re.Match[str]) -> str:
        name, *arguments = match[2].split()
        return f"{match[1]}{getattr(figures, name)(*arguments)}{match[4]}"

    return FIGURE.sub(fill, text)


def stamp_of(plots: Path, name: str) -> str:
    """Of all that a picture is drawn from. Its own bytes differ between versions of gnuplot."""
    sources = [plots / f"{name}.dat", plots / f"{name}.gp", *sorted(ROOT.glob("plots/*.gp"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return f"<!-- drawn from {digest[:16]} -->\n"


def update(figures: Figures, report: Path, check: bool) -> list[Path]:
    """Returns the files that were out of date."""
    stale = [] if figures.is_current else [MACHINE / "breakeven.csv"]
    if stale and not check:
        stale[0].write_bytes((report / "breakeven.csv").read_bytes())
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        if filled(text, figures) != text:
            stale.append(page)
            if not check:
                page.write_text(filled(text, figures), encoding="utf-8")
        for name in PICTURE.findall(text):
            picture, stamp = (
                ROOT / f"docs/images/{name}.svg",
                stamp_of(report / "plots", name).encode(),
            )
            if not (picture.exists() and picture.read_bytes().endswith(stamp)):
                stale.append(picture)
                if not check:
                    picture.write_bytes((report / f"plots/{name}.svg").read_bytes() + stamp)
    return stale


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the breakeven program")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        figures = Figures(arguments.program.resolve(), Path(scratch))
        stale = update(figures, Path(scratch), arguments.check)
    state = "out of date; run make docs" if arguments.check else "updated"
    for path in stale:
        print(f"{path.relative_to(ROOT)}: {state}")
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
