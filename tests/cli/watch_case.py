"""What the tests of `watch` share: programs with known calls, and their recordings."""

import ctypes.util
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from blackbox import BUILD, RECORDED, Case

OPENBLAS = ctypes.util.find_library("openblas")
PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static double A[1 << 20], B[1 << 20], C[1 << 20];
void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);
static void product(int m, int n, int k) {
    cblas_dgemm(101, 111, 111, m, n, k, 1, A, k, B, n, 0, C, n);
}
"""


def can_build(compiler, *flags, source="int main(void) { return 0; }"):
    """Whether a program can be built so here, and then runs."""
    with tempfile.TemporaryDirectory() as folder:
        script = '"$@" && ./a.out'
        command = ["sh", "-c", script, "sh", compiler, "-xc", "-", *flags]
        options = {"input": source, "text": True, "capture_output": True, "cwd": folder}
        return subprocess.run(command, check=False, **options).returncode == 0


def counts(answer, kind="library"):
    """The calls of each name and shape."""
    found = Counter()
    for site in answer["sites"]:
        if site["kind"] == kind:
            found[f"{site['name']} {site['shape']}".strip()] += site["calls"]
    return found


def site_named(answer, name):
    return next(site for site in answer["sites"] if site["name"] == name)


class WatchCase(Case):
    runs = 0
    program = "breakeven"

    def setUp(self):
        """Each test has its own cache."""
        super().setUp()
        cache = tempfile.TemporaryDirectory()
        self.addCleanup(cache.cleanup)
        self.cache = Path(cache.name)
        environment = mock.patch.dict(os.environ, XDG_CACHE_HOME=cache.name)
        environment.start()
        self.addCleanup(environment.stop)

    def build(self, source, *flags, name="program.c", compiler="cc"):
        (self.folder / name).write_text(source)
        program = self.folder / name.split(".")[0]
        command = [compiler, "-O1", "-g", "-w", "-o", program, name, *flags]
        subprocess.run(command, cwd=self.folder, check=True)
        return program

    def with_blas(self, source, *flags, **options):
        return self.build(PRELUDE + source, *flags, f"-l:{OPENBLAS}", **options)

    def command(self, *words, flags=("--budget=1ms",)):
        self.runs += 1
        self.out = self.folder / f"out{self.runs}"
        own = ["--out", self.out, "--machine", RECORDED, *flags]
        return [str(word) for word in (BUILD / "breakeven", "watch", *own, "--", *words)]

    def answer(self):
        answer = json.loads((self.out / "watch.json").read_text())
        seen_s = sum(site["cpu_s"] for site in answer["sites"] if site["kind"] != "other")
        self.assertAlmostEqual((seen_s + answer["unexplained_s"]) / answer["wall_s"], 1, places=3)
        return answer

    def watch(self, *words, status=0, flags=("--budget=1ms",), **environment):
        self.done = self.breakeven(
            *self.command(*words, flags=flags)[1:],
            status=status,
            program=self.program,
            **environment,
        )
        return self.answer()

    def said(self):
        return " ".join(self.done.stderr.split())
