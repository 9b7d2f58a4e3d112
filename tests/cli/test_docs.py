"""The figures in the docs are those of data/machines/, and their links lead somewhere."""

import re
import subprocess
import sys
import unittest

from blackbox import BUILD, ROOT, Case


class Docs(Case):
    def test_figures(self):
        command = [sys.executable, "-B", ROOT / "docs/figures.py", BUILD / "breakeven", "--check"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_links(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/**/*.md")]:
            for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


unittest.main()
