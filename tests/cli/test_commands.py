"""The command line: output, results folders and exit statuses."""

import unittest

from blackbox import BUILD, DIGITS, FAKE, NO_GPU, Case, rows_of

BAD_BLAS = BUILD / "libbad_blas.so"


class Commands(Case):
    def test_run_without_a_gpu(self):
        done = self.breakeven("run", "dot", "sort", "--quick", PATH="", **NO_GPU)
        self.assertRegex(done.stderr, r"No GPU: .+\. Measuring the CPU alone")
        self.assertIn(" s left", done.stderr)
        here, recorded = done.stdout.split("ANOTHER MACHINE")
        self.assertRegex(here, r"\nsort .* keys/s")
        self.assertIn("H200", recorded)
        (results,) = (self.folder / "results").iterdir()
        rows = rows_of(results / "timings.csv")
        key = ("workload", "params", "size", "variant", "threads", "mode")
        self.assertEqual(len({tuple(row[name] for name in key) for row in rows}), len(rows))
        timed = [row for row in rows if row["status"] == "ok"]
        self.assertLessEqual({"plain", "tuned"}, {row["variant"] for row in timed})
        for row in timed:
            self.assertLessEqual(float(row["error"]), 1)
            self.assertTrue(
                0 < float(row["low_s"]) <= float(row["median_s"]) <= float(row["high_s"])
            )
        before = (results / "timings.csv").read_bytes()
        again = self.breakeven("run", "dot", "--out", results, status=2)
        self.assertIn("already holds results", again.stderr)
        self.assertEqual((results / "timings.csv").read_bytes(), before)

    def test_ask_on_real_input(self):
        answer = self.json(
            "ask",
            "mlp-train",
            "--input",
            DIGITS,
            "--layers",
            "64,128,10",
            "--budget",
            "1s",
            **NO_GPU,
        )
        self.assertEqual(
            (answer["verdict"], answer["size"], answer["gpu_s"]), ("no-gpu", 1797, None)
        )
        self.assertGreater(answer["cpu_s"], 0)

    def test_simulated_results_are_refused(self):
        self.breakeven("ask", "toy", "--out", "simulated", program=FAKE)
        self.assertIn("simulated device", self.report("simulated", status=2).stderr)

    def test_a_wrong_answer_gets_no_timing_and_status_1(self):
        run = ["run", "dot", "--quick", "--size=99", "--cpu-only", "--threads=1", "--out=out"]
        for again in ([], ["--resume"]):
            self.breakeven(*run, "--blas", BAD_BLAS, *again, status=1, PATH="")
        rows = [row for row in rows_of(self.folder / "out/timings.csv") if row["variant"] == "blas"]
        self.assertEqual({(row["status"], row["median_s"]) for row in rows}, {("wrong", "")})
        done = self.breakeven("check", "dot", "--quick", "--cpu-only", "--blas", BAD_BLAS, status=1)
        self.assertIn("FAILED dot", done.stderr)
        answer = self.json("ask", "toy", status=1, program=FAKE, FAKE_GPU_IS_WRONG="1")
        self.assertIsNone(answer["gpu_s"])

    def test_check_names_a_missing_gpu_library_and_fails_on_a_broken_one(self):
        check = ["check", "toy", "--quick"]
        said = self.breakeven(*check, program=FAKE, FAKE_REFUSAL="it does not load").stderr
        self.assertRegex(said, "The GPU's .* of toy was not checked: it does not load")
        self.breakeven(*check, program=FAKE, FAKE_REFUSAL="cuFFT failed with status 5", status=1)

    def test_a_required_gpu_gives_status_3(self):
        for command in (["run"], ["ask", "dot"], ["check"], ["info"]):
            done = self.breakeven(*command, "--require-gpu", status=3, **NO_GPU)
            self.assertIn("a GPU is required, but ", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_bad_usage_gives_status_2_and_its_cause(self):
        (self.folder / "first.csv").write_text("Label,a,b\n9,2,0\n")
        (self.folder / "labels.csv").write_text("a,b,label\n1,2,0\n3,4,7\n")
        for line, cause in [
            ("", "no command"),
            ("walk", "no command 'walk'"),
            ("run --fast", "no option --fast"),
            ("run dots", "no workload 'dots'; did you mean dot? There are matmul, "),
            ("run --quick --full", "exclude each other"),
            ("run --threads 0", "from 1 to"),
            ("run --budget soon", "such as 90s"),
            ("run --out", "--out needs a value"),
            ("run --layers 3,2", "--layers does not apply to matmul"),
            ("run --blas missing.so", "--blas missing.so"),
            ("run --isa mmx", "this processor runs"),
            ("ask", "needs a WORKLOAD"),
            ("ask dot sort", "does not expect 'sort'"),
            ("ask dot --size 0", "at least 1"),
            ("ask dot --size -5", "expected a count"),
            ("ask dot --size 2^45", "of memory"),
            ("ask matmul --size 2^40", "larger than any memory"),
            ("ask dot --dtype u32", "dot takes f32, f64"),
            ("ask matmul --shape 3x3", "expected MxNxK"),
            ("ask sort --order upside-down", "expected one of random"),
            ("ask tree --depth 99", "from 0 to 20"),
            ("ask mlp-train --layers 5", "too few numbers"),
            ("ask mlp-train --input missing.csv", "cannot read missing.csv"),
            ("ask mlp-train --input labels.csv --layers 4,3", "has 3 columns"),
            ("ask mlp-train --input labels.csv --layers 2,3", "line 3: the label"),
            ("ask mlp-train --input first.csv --layers 2,3", "line 2: the label is 9"),
            ("check --dtype f8", "nothing was checked"),
            ("list --format xml", "expected table, csv or json"),
        ]:
            with self.subTest(line=line):
                self.assertIn(cause, self.breakeven(*line.split(), status=2).stderr)
        self.assertFalse((self.folder / "results").exists())

    def test_list_and_help(self):
        listed = {
            (row["workload"], row["variant"]) for row in self.json("list") if row["side"] == "cpu"
        }
        for workload in ("matmul", "dot", "sort", "tree", "mlp-forward", "mlp-train"):
            self.assertLessEqual({(workload, "plain"), (workload, "tuned")}, listed)
        for command in (
            "run",
            "ask",
            "report",
            "claims",
            "estimate",
            "new",
            "info",
            "list",
            "check",
        ):
            self.assertIn(
                f"examples:\n  breakeven {command}", self.breakeven(command, "--help").stdout
            )


unittest.main()
