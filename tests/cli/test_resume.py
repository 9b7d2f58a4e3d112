"""However a run ends, its rows stay, and --resume measures only the rest."""

import os
import random
import resource
import signal
import subprocess
import time
import unittest

from blackbox import BUILD, ROOT, Case, rows_of

RUN = ["run", "sort", "tree", "--quick", "--cpu-only", "--blas", "none", "--out", "out"]
KEY = ("workload", "params", "size", "variant", "threads", "mode", "round")


class Resume(Case):
    def start(self, *arguments, **options):
        process = subprocess.Popen(
            [BUILD / "breakeven", *RUN, *arguments],
            cwd=self.folder,
            env={**os.environ, "PATH": ""},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def stored(self):
        paths = [self.folder / "out" / name for name in ("timings.csv", "rounds.csv")]
        return [path.read_bytes() if path.exists() else b"" for path in paths]

    def wait_for_a_new_row(self, process):
        before = self.stored()
        while process.poll() is None and self.stored() == before:
            time.sleep(0.005)

    def assert_kept(self, before):
        for old, new in zip(before, self.stored(), strict=True):
            self.assertTrue(new.startswith(old) and new[-1:] in (b"", b"\n"))

    def finish(self):
        before = self.stored()
        done = self.breakeven(*RUN, "--resume", "--budget=9min", PATH="")
        self.assertNotIn("did not finish", done.stderr)
        self.assert_kept(before)
        rows = rows_of(self.folder / "out/timings.csv") + rows_of(self.folder / "out/rounds.csv")
        self.assertEqual(len({tuple(row[name] for name in KEY) for row in rows}), len(rows))
        self.assertEqual({row["workload"] for row in rows if row["round"] != "0"}, {"sort", "tree"})

    def test_signals_end_with_a_report_and_status_85(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            process = self.start("--resume")
            self.wait_for_a_new_row(process)
            time.sleep(0.05)
            self.assertIn("another breakeven", self.while_paused(process).stderr)
            process.send_signal(number)
            self.assertIn("--resume", process.stderr.read())
            self.assertEqual(process.wait(), 85)
            (self.folder / "out/report.html").unlink()
        self.finish()

    def while_paused(self, process):
        process.send_signal(signal.SIGSTOP)
        second = self.breakeven(*RUN, "--resume", status=2)
        process.send_signal(signal.SIGCONT)
        return second

    def test_fifty_kills(self):
        moments = random.Random(1)
        for kill in range(50):
            before = self.stored()
            process = self.start("--resume")
            if kill == 10:  # the first ten fall in its start
                self.wait_for_a_new_row(process)
            time.sleep(moments.uniform(0, 0.08))
            process.kill()
            process.wait()
            self.assert_kept(before)
        self.finish()

    def test_a_spent_budget_is_resumable_but_not_with_other_settings(self):
        done = self.breakeven(*RUN, "--budget", "1ms", status=85, PATH="")
        self.assertIn("the budget is spent", done.stderr)
        before = self.stored()
        for other, cause in [
            (["--threads", "99"], "its threads was"),
            (["--size", "9"], "its request was"),
        ]:
            self.assertIn(cause, self.breakeven(*RUN, "--resume", *other, status=2).stderr)
        self.assertEqual(self.stored(), before)
        self.finish()
        before = self.stored()
        self.finish()
        self.assertEqual(self.stored(), before)

    def test_a_file_that_changed_but_kept_its_size(self):
        model = (ROOT / "data/inputs/digits-lightgbm.txt").read_text()
        plugin = (ROOT / "examples/saxpy/saxpy.c").read_text()
        for flag, name, contents in [
            ("--input", "keys.csv", ("1\n2\n3\n", "1\n2\n4\n")),
            ("--model", "model.txt", (model, model.replace("threshold=1", "threshold=2", 1))),
            ("--plugin", "mine.so", (plugin + "int mark = 1;", plugin + "int mark = 2;")),
        ]:
            run = [
                "run",
                *(["tree"] if flag != "--plugin" else []),
                flag,
                name,
                "--budget",
                "1ms",
                "--quick",
                "--cpu-only",
                "--resume",
            ]
            run += ["--out", f"with{flag}"]
            for content, status in ((contents[0], 85), (contents[0], 85), (contents[1], 2)):
                if flag == "--plugin":
                    self.compile(content, name)
                else:
                    (self.folder / name).write_text(content)
                done = self.breakeven(*run, status=status, PATH="")
            self.assertRegex(done.stderr, f"has changed: {name}")

    def test_a_full_disk(self):
        def allow_5000_bytes_a_file():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

        process = self.start(preexec_fn=allow_5000_bytes_a_file)
        self.assertIn("cannot write out/timings.csv", process.stderr.read())
        self.assertEqual(process.wait(), 1)
        self.assertTrue(self.stored()[0].endswith(b"\n"))
        self.finish()


unittest.main()
