"""What the black-box tests share."""

import csv
import functools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
RECORDED = ROOT / "data/machines/h200"
H100 = ROOT / "data/machines/h100"
MACHINES = sorted(path.parent for path in RECORDED.parent.glob("*/machine.csv"))
DIGITS = ROOT / "data/inputs/digits.csv"
FAKE = "breakeven_on_fake"
PYTHON = "/usr/bin/python3"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


@functools.cache
def has_gpu():
    command = [BUILD / "breakeven", "info", "--require-gpu"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@functools.cache
def can_check(workload):
    """Whether the CPU has the library that it needs."""
    command = [BUILD / "breakeven", "check", workload, "--cpu-only", "--quick", "--size=4"]
    return subprocess.run(command, capture_output=True, check=False).returncode != 2


def has_json():
    return b"install libjson-c-dev" not in (BUILD / "breakeven").read_bytes()


def debian_has(module):
    command = [PYTHON, "-c", f"import {module}"]
    return os.path.exists(PYTHON) and not subprocess.call(command, stderr=subprocess.DEVNULL)


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, {name: None for row in rows for name in row})
        writer.writeheader()
        writer.writerows(rows)


class Case(unittest.TestCase):
    def run(self, result=None):
        """ctest runs a case that may be skipped apart from its file, to report it by itself."""
        if self._testMethodName in os.environ.get("CASES_APART", "").split(","):
            return result
        return super().run(result)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def breakeven(self, *arguments, status=0, program="breakeven", **environment):
        done = subprocess.run(
            [BUILD / program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **environment},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{arguments}: {done.stderr}")
        return done

    def json(self, *arguments, **options):
        return json.loads(self.breakeven(*arguments, "--format", "json", **options).stdout)

    def compile(self, source, name, headers=ROOT / "bench/include", flags=()):
        """A shared library, in the test's folder."""
        command = ["cc", "-shared", "-fPIC", f"-I{headers}", "-o", self.folder / name, "-xc", "-"]
        subprocess.run([*command, *flags], input=source, text=True, check=True)
        return self.folder / name

    def report(self, folder, *arguments, status=0):
        """Without gnuplot, which most tests have no time for."""
        return self.breakeven("report", folder, *arguments, status=status, PATH="")
