"""The figures in the docs are those of data/, and their links lead somewhere."""

import json
import re
import subprocess
import sys
import unittest

from blackbox import BUILD, ROOT, Case


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Docs(Case):
    def test_figures(self):
        command = [sys.executable, "-B", ROOT / "docs/figures.py", BUILD / "breakeven", "--check"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_readme_shows_the_recorded_answer(self):
        tried = json.loads((ROOT / "data/programs/cavity.json").read_text(encoding="utf-8"))
        words = (ROOT / "README.md").read_text(encoding="utf-8").split()
        self.assertIn(tried["answer"], " ".join(words))

    def test_links(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/**/*.md")]:
            for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                with self.subTest(page=page.name, link=link):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_in(target))


unittest.main()
