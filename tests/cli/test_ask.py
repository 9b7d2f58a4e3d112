"""ask: its reasoning, on the fake device, whose times are known.

The fake's CPU takes 1 µs an item. Its GPU takes 100 µs a launch and 20 ns an item, and a copy 50 µs
and 20 ns a byte (62.5 ns if pageable). Its clock is its own, so a long budget costs nothing.
"""

import unittest

from blackbox import FAKE, NO_GPU, Case, rows_of


class Ask(Case):
    def toy(self, *arguments, **environment):
        return self.json(
            "ask",
            "toy",
            "--budget",
            "100s",
            *arguments,
            program=FAKE,
            **environment,
        )

    def test_the_size_that_flips_it_is_measured(self):
        small, large = self.toy("--size", 10), self.toy("--size", "20k")
        self.assertEqual((small["verdict"], small["cause"]), ("cpu", "launch-latency"))
        self.assertEqual(
            (large["verdict"], large["cause"], large["mode"]), ("gpu", "copies", "staged")
        )
        self.assertAlmostEqual(large["speedup"], large["cpu_s"] / large["gpu_s"], places=3)
        for answer in (small, large):
            self.assertEqual(answer["outcome"], "crosses")
            self.assertTrue(answer["low"] < 200 / (1 - 0.18) < answer["high"] < 2 * answer["low"])

    def test_a_tie_for_want_of_rounds_gets_more_before_anything_else(self):
        noisy = {"FAKE_CPU_DRIFT": "0.15", "FAKE_MORE_GPU_S_A_WORK": "1.3e-6"}
        answer = self.json("ask", "toy", "--size=200k", "--budget=31s", program=FAKE, **noisy)
        self.assertEqual(answer["verdict"], "cpu")
        self.assertLess(answer["speedup_high"], 2 * answer["speedup_low"])

    def test_calls_share_the_start_up(self):
        def ask(calls):
            return self.toy("--size", "20k", "--calls", calls, FAKE_CONTEXT_S="0.3")

        few, many = ask(10), ask(1000)
        self.assertEqual((few["verdict"], few["cause"]), ("cpu", "start-up"))
        self.assertEqual((many["verdict"], many["cause"]), ("gpu", "copies"))
        self.assertAlmostEqual(few["gpu_s"], few["gpu_warm_s"] + few["start_s"] / 10, places=6)
        self.assertGreaterEqual(few["start_s"], 0.3)
        self.assertAlmostEqual(few["calls_to_repay_start"], few["start_s"] / 0.0162, delta=1.1)

    def test_kept_data_is_moved_once(self):
        answer = self.toy("--size", 1000, "--keep", "all", "--out", "out")
        self.assertAlmostEqual(answer["gpu_s"], 120e-6, places=7)
        row = next(
            row for row in rows_of(self.folder / "out/timings.csv") if row["mode"] == "pageable"
        )
        self.assertAlmostEqual(float(row["keep_s"]), 2 * (50e-6 + 4000 / 16e6), places=7)
        self.assertGreaterEqual(answer["start_s"], float(row["keep_s"]))

    def test_the_gpus_output_is_saved_when_it_wins(self):
        for keep in ("none", "all"):
            answer = self.toy("--size", 5000, "--keep", keep, "--save-output", f"{keep}.csv")
            saved = list(map(int, (self.folder / f"{keep}.csv").read_text().split()))
            self.assertEqual(answer["verdict"], "gpu")
            self.assertEqual(saved, list(range(saved[0], saved[0] + 5000)))

    def test_a_dot_product_is_read_back_even_so(self):
        self.json("ask", "dot", "--size", 999, "--keep", "all", "--out", "out", program=FAKE)
        rows = [
            row for row in rows_of(self.folder / "out/timings.csv") if row["mode"] == "pageable"
        ]
        self.assertEqual({(row["bytes_up"], row["bytes_down"]) for row in rows}, {("0", "4")})

    def test_keeping_the_model_is_tried(self):
        answer = self.json(
            "ask", "tree", "--size", 4, "--budget", "500s", "--sweep", "calls", program=FAKE
        )
        self.assertLess(answer["keep_model_s"], answer["gpu_s"] / 3)
        self.assertIn("model", [change["topic"] for change in answer["would_flip"]])

    def test_the_text_fits_a_screen(self):
        done = self.breakeven(
            "ask",
            "toy",
            "--size",
            10,
            "--calls",
            5,
            "--budget",
            "100s",
            program=FAKE,
        )
        lines = done.stdout.splitlines()
        self.assertLessEqual(len(lines), 40)
        self.assertLessEqual(max(map(len, lines)), 100)
        for words in ("The CPU wins", "over 5 calls", "upload", "launch latency", "break-even"):
            self.assertIn(words, " ".join(lines))

    def test_any_numeric_axis_sweeps(self):
        for case, axis, first_positions in [
            ("matmul --shape 256x5x256", "n", [1, 4, 5, 16]),
            ("matmul --shape 3x256x256", "m", [1, 3, 4, 16]),
            ("tree --size 16 --trees 5", "depth", [1, 2, 4, 8]),
            ("tree --size 16 --trees 5", "features", [1, 4, 16, 32]),
            ("mlp-forward --size 2 --layers 5,6,7,2", "width", [1, 4, 16]),
        ]:
            with self.subTest(axis=axis):
                options = ["--sweep", axis, "--budget", "100s", "--threads", 1]
                answer = self.json("ask", *case.split(), *options, **NO_GPU)
                self.assertEqual(answer["verdict"], "no-gpu")
                positions = [point["position"] for point in answer["sweep"]]
                self.assertEqual(positions, sorted(set(positions)))
                self.assertEqual(positions[: len(first_positions)], first_positions)

    def test_run_takes_the_same_options(self):
        options = ("--sweep", "size", "--calls", 1000, "--keep", "all", "--out", "out")
        self.breakeven(
            "run",
            "toy",
            *options,
            status=2,
            program=FAKE,
        )
        rows = rows_of(self.folder / "out/timings.csv")
        self.assertEqual({row["params"] for row in rows}, {"dtype=u32 keep=all calls=1000"})
        self.assertLessEqual({"16", "64", "4096"}, {row["size"] for row in rows})

    def test_refusals(self):
        (self.folder / "keys.csv").write_text("3\n1\n")
        for line, cause in [
            ("dot --keep model", "has no model"),
            ("dot --keep some", "expected one of none, model, all"),
            ("dot --calls 0", "--calls must be from 1"),
            ("sort --sweep order", "can be swept along size, calls"),
            ("tree --sweep height", "size, calls, trees, depth, features"),
            ("dot --save-output out.txt", ".npy"),
            ("sort --input keys.csv --save-output ./keys.csv", "would replace one of the inputs"),
            ("dot --set speed=9", "--speed does not apply to dot"),
            ("dot --set speed", "expected NAME=VALUE"),
        ]:
            with self.subTest(line=line):
                self.assertIn(cause, self.breakeven("ask", *line.split(), status=2).stderr)


unittest.main()
