"""Cramped and unusual surroundings."""

import os
import resource
import shutil
import subprocess
import unittest

from blackbox import BUILD, NO_GPU, RECORDED, Case

ASK = ["ask", "matmul", "--size", "64", "--budget", "0.1s", "--cpu-only"]


class Stress(Case):
    def start(self, *arguments, before=None, stdout=subprocess.PIPE, **environment):
        return subprocess.run(
            [BUILD / "breakeven", *arguments],
            cwd=self.folder,
            env={**os.environ, **environment},
            preexec_fn=before,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
            check=False,
        )

    def test_one_core(self):
        done = self.start(
            *ASK, before=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        )
        self.assertIn("1 thread of", done.stdout)

    @unittest.skipIf(os.environ.get("SANITIZED"), "the sanitizers need terabytes of address space")
    def test_a_memory_cap(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

        self.assertEqual(self.start(*ASK, "--threads", "2", before=cap).returncode, 0)
        done = self.start("ask", "dot", "--size", "200M", "--cpu-only", "--threads=2", before=cap)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, "needs .* of memory, and .* is free")

    @unittest.skipIf(os.environ.get("SANITIZED"), "the sanitizers need terabytes of address space")
    def test_no_lapack_is_loaded_under_a_cap_that_would_hang_it(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

        # With CUDA, the program's own libraries take most of a gigabyte.
        limit = 2 * 10**8
        while self.start("list", "--cpu-only", before=cap).returncode != 0 and limit < 10**10:
            limit += 2 * 10**8
        for line in ("list --blas libopenblas.so.0", "ask solve --size 32 --budget 0.3s"):
            with self.subTest(line):
                done = self.start(*line.split(), "--cpu-only", before=cap)
                self.assertIn("ulimit -v", done.stderr)

    @unittest.skipUnless(
        shutil.which("localedef") and os.path.exists("/usr/share/i18n/locales/de_DE"),
        "no German locale",
    )
    def test_a_german_locale(self):
        subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True
        )
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        point = subprocess.run(
            ["locale", "decimal_point"],
            env={**os.environ, **german},
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertEqual(point.stdout.strip(), ",")
        for command in (
            ["claims", RECORDED],
            ["estimate", "--cpu-time", "1.5ms", "--share", "2.5%"],
        ):
            self.assertEqual(
                self.breakeven(*command, **german).stdout, self.breakeven(*command).stdout
            )

    def test_an_odd_path_and_no_terminal(self):
        out = "résultats 'a' \"b\" $c"
        done = self.breakeven(
            "run", "dot", "--size", 1, "--quick", "--out", out, NO_COLOR="1", **NO_GPU
        )
        self.assertNotRegex(done.stdout + done.stderr, "[\x1b\r]")
        self.assertIn("<html", (self.folder / out / "report.html").read_text())

    def test_a_closed_pipe_loses_no_files(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = self.start("report", RECORDED, "--out", "out", stdout=writer, PATH="")
        os.close(writer)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("</html>", (self.folder / "out/report.html").read_text())

    def test_a_folder_that_cannot_be_written(self):
        done = self.start("run", "dot", "--cpu-only", "--out", "/proc/results")
        self.assertIn(done.returncode, (1, 2))
        self.assertIn("/proc/results", done.stderr)


unittest.main()
