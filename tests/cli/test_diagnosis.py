"""`ask --gpu-time`: which row a user's own port resembles, on machines whose times are known."""

import unittest

from blackbox import FAKE, NO_GPU, Case
from imagined import SWEEPS, Machine, set_suite

# The product of edge 1,024 on the imagined machine.
LAUNCH_S, BYTES = 1e-5, 12 * 1024**2
KERNEL_S = LAUNCH_S + 2 * 1024**3 / 5e13
PLAIN_COPIES_S = LAUNCH_S + BYTES / 8e9
CPU_S = 2 * 1024**3 / 1e12


class Diagnosis(Case):
    def setUp(self):
        super().setUp()
        stencil = (
            "stencil",
            "dtype=f32 dims=2 steps=100",
            "size",
            [64, 1024],
            lambda n: (800 * n**2, 8 * n**2),
        )
        imagined = Machine(sweeps=[SWEEPS[0], stencil], staged_link=3e10, has_every_mode=True)
        self.machine = imagined.write(self.folder / "machine")
        set_suite(self.machine, "stencil", "patterns")

    def question(self, gpu_s, *flags, case="matmul --size=1024"):
        return "ask", *case.split(), f"--gpu-time={gpu_s}s", *flags, "--machine", self.machine

    def found(self, *arguments, **case):
        return self.json(*self.question(*arguments, **case))["diagnosis"][0]

    def said(self, *arguments, **case):
        return " ".join(self.breakeven(*self.question(*arguments, **case)).stdout.split())

    def test_each_mistake_is_known_by_its_time(self):
        good_s = KERNEL_S + 4 * LAUNCH_S + BYTES / 3e10
        for gpu_s, row, change in [
            (KERNEL_S, "kept", "leaves out the copies"),
            (good_s, "good-port", "Little is left"),
            (KERNEL_S + PLAIN_COPIES_S, "plain-copies", "pinned"),
            (KERNEL_S + BYTES / 5e9, "managed", "prefetch"),
            (1024 * LAUNCH_S + PLAIN_COPIES_S, "launch-each-item", "one launch"),
            (0.3, "start-up", "second call"),
        ]:
            for factor in (0.9, 1.1):
                found = self.found(gpu_s * factor)
                self.assertEqual(found["resembles"], row)
                self.assertIn(change, found["first_change"])
                self.assertAlmostEqual(found["good_port_s"], good_s, places=6)

    def test_a_plain_kernel(self):
        Machine(sweeps=SWEEPS[:1], gpu_flops=1e11).write(self.machine)
        kernel_s = 2 * 1024**3 / 1e11
        self.assertEqual(self.found(2 * kernel_s + PLAIN_COPIES_S)["resembles"], "plain-kernel")
        self.assertIn("which no port beats", self.said(kernel_s))

    def test_copies_on_every_step(self):
        found = self.found(100 * 8 * 1024**2 / 8e9, case="stencil --size=1024 --steps=100")
        self.assertEqual(found["resembles"], "copies-each-step")

    def test_calls_share_the_start_up(self):
        self.assertEqual(self.found(0.03)["resembles"], "none")
        rows = self.json(
            "ask",
            "toy",
            "--size=9",
            "--calls=10",
            "--gpu-time=30ms",
            program=FAKE,
            FAKE_CONTEXT_S="0.3",
        )
        self.assertEqual(rows["diagnosis"][0]["resembles"], "start-up")

    def test_it_says_when_nothing_matches(self):
        for gpu_s, words in [
            (1e-6, "matches no row: it is quicker than .* your clock stops before"),
            (0.04, "matches no row: it lies between a launch for each item .* and a first call"),
            (60, "matches no row: it is slower than even a first call"),
        ]:
            self.assertRegex(self.said(gpu_s), words)

    def test_the_users_cpu_time(self):
        for cpu_s, row in [(1, "best-cpu"), (150, "plain-serial"), (50, "none")]:
            self.assertEqual(self.found(1, f"--cpu-time={cpu_s * CPU_S}s")["cpu_resembles"], row)
        self.assertIn("your port's speed-up is 4.00×", self.said(0.1, "--cpu-time=0.4s"))

    def test_a_case_beyond_the_stored_ones_is_scaled(self):
        answer = self.json(*self.question(1, case="matmul --size=8192"))
        rows = {row["row"]: row for row in answer["port_rows"]}
        self.assertEqual({row["basis"] for row in rows.values()}, {"worked out"})
        self.assertAlmostEqual(rows["kept"]["time_s"] / (2 * 8192**3 / 5e13), 1, places=2)
        copies_s = rows["plain-copies"]["time_s"] - rows["kept"]["time_s"]
        self.assertAlmostEqual(copies_s / (12 * 8192**2 / 8e9), 1, places=2)

    def test_with_a_gpu_the_rows_are_measured_here(self):
        """test_ask.py has the fake's times."""
        question = ("ask", "toy", "--size=20k", "--gpu-time=11ms", "--budget=100s")
        found = self.json(*question, program=FAKE)["diagnosis"][0]
        self.assertEqual((found["resembles"], found["machine"]), ("plain-copies", ""))
        text = self.breakeven(*question, program=FAKE).stdout
        self.assertRegex(text, r"(?s)The GPU wins.*Your 11.0 ms resembles.* measured\n")

    def test_with_none_they_are_another_machines(self):
        answer = self.json("ask", "dot", "--size=1M", "--gpu-time=250ms", "--budget=0.1s", **NO_GPU)
        self.assertEqual(answer["verdict"], "no-gpu")
        self.assertEqual(answer["diagnosis"][0]["resembles"], "start-up")
        self.assertIn("h200", answer["diagnosis"][0]["machine"])

    def test_refusals(self):
        for flags, cause in [
            ("--cpu-time=1ms", "goes with --gpu-time"),
            ("--gpu-time=fast", "expected a time"),
            ("--gpu-time=0", "expected a time"),
            ("--gpu-time=1ms --format=csv", "use --format json"),
        ]:
            self.assertIn(cause, self.breakeven("ask", "dot", *flags.split(), status=2).stderr)


unittest.main()
