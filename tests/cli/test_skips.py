"""ctest reports a skip as a skip, and never lets one hide a failure."""

import re
import shutil
import subprocess
import unittest

from blackbox import ROOT, Case, skip

PROJECT = f"""
cmake_minimum_required(VERSION 3.18)
project(skips NONE)
enable_testing()
include("{ROOT}/tests/python_tests.cmake")
file(GLOB scripts test_*.py)
foreach(script IN LISTS scripts)
  add_python_test(${{script}} "PYTHONPATH={ROOT}/tests/cli")
endforeach()
"""
PASSES = "def test_passes(self): self.assertTrue(self.folder.exists())"
FAILS = "def test_fails(self): self.fail()"
SKIPS = "def test_skips(self): self.skipTest('absent')"
FILES = {
    "marked": [
        "@unittest.skipUnless(\n        [], 'absent; [sic'\n    )",
        "def test_pass(self): self.fail()",
        "@unittest.skipIf(False, 'present')",
        "def test_runs(self): self.assertTrue(self.folder.exists())",
        "@unittest.skipIf(False, 'present')",
        FAILS,
        PASSES,
    ],
    "alone": ["@unittest.skip('absent')", FAILS],
    "inside": [PASSES, SKIPS],
    "part": ["def test_parts(self):\n        with self.subTest(): self.skipTest('absent')", PASSES],
    "broken": [SKIPS, FAILS],
    "whole": ["skip('absent')"],
}

if not shutil.which("cmake") or not shutil.which("ctest"):
    skip("needs cmake and ctest on the PATH")


class Skips(Case):
    def test_what_ctest_reports(self):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        for name, lines in FILES.items():
            start = "import unittest\nfrom blackbox import Case, skip\nclass Some(Case):"
            text = "\n    ".join([start, *lines])
            (self.folder / f"test_{name}.py").write_text(f"{text}\nunittest.main()\n")
        subprocess.run(["cmake", "."], cwd=self.folder, capture_output=True, check=True)
        done = subprocess.run("ctest", cwd=self.folder, capture_output=True, text=True, check=False)
        wanted = {
            "marked": "Passed",
            "marked.pass": "Skipped",
            "marked.runs": "Passed",
            "marked.fails": "Failed",
            "alone": "Skipped",
            "alone.fails": "Skipped",
            "inside": "Skipped",
            "part": "Skipped",
            "broken": "Failed",
            "whole": "Skipped",
        }
        self.assertEqual(dict(re.findall(r"Test +#\d+: (\S+) [. *]+(\w+)", done.stdout)), wanted)


unittest.main()
