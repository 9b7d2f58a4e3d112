"""The figures in the docs are those of data/machines/, and their links lead somewhere."""

import re
import runpy
import subprocess
import sys
import unittest

from blackbox import BUILD, ROOT, Case, rows_of
from imagined import SWEEPS, Machine


class Docs(Case):
    def test_figures(self):
        command = [sys.executable, "-B", ROOT / "docs/figures.py", BUILD / "breakeven", "--check"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_readme_merges_hosts_as_compare_does(self):
        enclosing = runpy.run_path(ROOT / "docs/figures.py")["enclosing"]
        plain = {}
        for name, cpu_flops in (("crosses", 1e12), ("always", 1e7), ("never", 1e14)):
            Machine(cpu_flops, 1e13, sweeps=SWEEPS[:1]).write(self.folder / name)
            self.breakeven("report", name, PATH="")
            plain[name] = rows_of(self.folder / name / "headline.csv")[0]
            self.assertEqual(plain[name]["outcome"], name)
        for first, second, expected in (
            ("crosses", "always", "unclear, 16–1,024"),
            ("crosses", "never", "unclear, 512–4,096"),
            ("always", "never", "unclear, 16–4,096"),
        ):
            printed = self.breakeven("compare", first, second, PATH="").stdout
            self.assertRegex(printed, f"2 like {first} +{expected} ")
            self.assertEqual(enclosing([plain[first], plain[second]]), expected)

    def test_links(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/**/*.md")]:
            for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


unittest.main()
