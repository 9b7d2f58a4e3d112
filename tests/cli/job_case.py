"""What the tests of job files share."""

import os
import shlex
import shutil
import subprocess
import time

from blackbox import BUILD, Case, rows_of

SHORT_RUN = ["sort", "--quick", "--blas", "none"]
# Each of these would make a file named `ran`, if a shell took it for more than text.
AWKWARD = "it's `touch ran`; & #1 %j é"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n", encoding="utf-8")
    path.chmod(0o755)


def without_gpu(extra=""):
    """The real program, but for --require-gpu, and with no gnuplot to wait for."""
    program = shlex.quote(str(BUILD / "breakeven"))
    return (
        '[ "$2" = --require-gpu ] || exit 9\n'
        f'PATH="" exec {program} run --cpu-only "${{@:3}}" {extra}'
    )


class JobCase(Case):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        self.path = f"{self.bin}:{os.environ['PATH']}"

    def copy_program(self):
        """Jobs name the program that wrote them, so a test can replace this copy afterwards."""
        return shutil.copy(BUILD / "breakeven", self.bin / "breakeven")

    def wait_until(self, condition, what):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"still waiting for {what}")
            time.sleep(0.02)

    def wait_for_a_new_row(self, results):
        def rows():
            path = results / "timings.csv"
            return path.read_bytes().count(b"\n") if path.exists() else 0

        before = max(1, rows())
        self.wait_until(lambda: rows() > before, "a new row")

    def assert_finished(self, results, begun=b""):
        self.assertTrue((results / "timings.csv").read_bytes().startswith(begun))
        facts = {row["key"]: row["value"] for row in rows_of(results / "machine.csv")}
        self.assertIn("duration_s", facts)
        rows = rows_of(results / "timings.csv")
        cases = {(row["params"], row["size"], row["variant"], row["threads"]) for row in rows}
        self.assertEqual(len(cases), len(rows))
        self.assertEqual(list(self.folder.rglob("ran")), [])
        return facts
