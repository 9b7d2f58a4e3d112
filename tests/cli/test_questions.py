"""Questions that people really ask. Each is one command, whose answer must bring out the cause.

Whatever follows from times is checked on the fake device or on an imagined machine. A real GPU must
answer each question at its real size, whichever side wins. SHOW=1 prints the answers.
"""

import os
import unittest

from blackbox import FAKE, NO_GPU, RECORDED, ROOT, Case, can_check, has_gpu, rows_of, write_rows
from imagined import SWEEPS, Machine

FILES = {"M": ROOT / "data/inputs/digits-xgboost.ubj", "SPARSE": "sparse.mtx"}
ON_A_GPU = {
    "dot --size 10000 --dtype f64 --keep all --calls 100": ["no upload"],
    "matmul --shape 1x30x100": [],
    "matmul --shape 2x1000000x2": [],
    "matmul --size 2048 --dtype f64": [r"f64 rate is .* beside .* in f32"],
    "matmul --size 320 --dtype f64": [],
    "sort --size 50M --dtype i64 --order nearly-sorted": [],
    "tree --model M --size 1 --keep model": [],
    "tree --model M --size 100 --calls 100000 --keep model": ["over 100k calls"],
    "mlp-train --layers 7,32,32,2 --size 16 --keep model --sweep size": ["A framework adds"],
    "dot --size 1M --calls 1": ["over 1 call", "Warm, it is", "Start-up adds"],
    "map --op triad --size 60M --dtype f64": ["With all data on the GPU"],
    "map --op threshold --size 2M --calls 1": ["start-up included"],
    "reduce --size 1e8": [],
    "scan --size 100k": [],
    "cg --size 35000 --steps 200": ["waits for a scalar"],
    "spmv --input SPARSE --keep model --calls 1000": [],
    "matmul --size 10 --batch 100": [],
    "matmul --size 4096 --dtype bf16": ["With tensor cores for bf16"],
    "stencil --shape 2048x2048 --steps 100": ["steps? between copies|no number of steps"],
}
AGAINST_A_LIBRARY = {
    "fft --shape 1024x512 --calls 1": ["cuFFT against", "Plans take .* on the GPU and"],
    "solve --size 5000 --dtype f64": ["cuSOLVER against", "As Linpack counts it"],
}
ON_THE_FAKE = {
    "dot --size 1000 --keep all --calls 100": ["launch latency", "no upload", "not to blame"],
    "matmul --shape 1x30x100": ["The CPU wins", "launch latency"],
    "matmul --shape 2x10000x2": ["The CPU wins", "flops for each byte copied, at any size"],
    "sort --size 500 --order nearly-sorted": ["In random order the CPU takes"],
    "tree --model M --size 1 --keep model": ["launch latency"],
    "tree --model M --size 4 --calls 100000 --keep model": ["over 100k calls", "In chunks of"],
    "mlp-train --layers 7,32,32,2 --size 16 --keep model --sweep size": ["A framework adds"],
    "dot --size 1000 --calls 1": ["over 1 call", "Warm, it is", "The cause is start-up", "repay"],
    "map --op triad --size 20k": ["The CPU wins", "at any size", "With all data on the GPU"],
    "map --op threshold --size 1000 --calls 1": ["The cause is start-up"],
    "reduce --size 20k": ["The CPU wins", "The link moves this data at"],
    "scan --size 100": ["The CPU wins", "launch latency"],
    "spmv --size 500 --keep model --calls 1000": ["With the matrix copied on every call"],
}
ON_AN_IMAGINED_MACHINE = {
    "matmul --size 2048 --dtype f64": [r"f64 rate is .* beside .* in f32"],
    "matmul --size 256 --dtype f64": [r"A first port.* plain serial loop.* best CPU code"],
    "matmul --size 128 --dtype f64": ["break-even between size = 1,024 and 2,048"],
    "matmul --size 16 --batch 100": ["a launch for each product"],
    "matmul --size 4096 --dtype bf16": ["With tensor cores for bf16", "limits it is the copies"],
    "stencil --size 2048 --steps 100": ["steps? between copies"],
}


PORTS = {
    "matmul --size 700 --gpu-time 9ms": "9.00 ms resembles .* A good port takes .* Change first",
    "map --size 1M --gpu-time 300ms": "Your 300 ms resembles a first call with its start-up",
}
ESTIMATES = {
    "--cpu-time 395s --share 68%": r"no verdict.* Amdahl's law.* more than 3\.1\d×",
    "--cpu-time 14s --bytes-in 288MB": "no verdict.* at most .* independent items and the launches",
}


def with_more_variants(row):
    """The plain kernel also runs with plain copies, or for a batch is launched for each product."""
    row |= {"bytes_up": row["bytes_in"], "bytes_down": row["bytes_out"]}
    if (row["variant"], row["mode"]) != ("plain", "resident"):
        return [row]
    if "batch" in row["params"]:
        return [row | {"variant": "launches"}]
    return [row, row | {"mode": "pageable", "median_s": 1, "low_s": 1, "high_s": 1}]


class Questions(Case):
    def answer_each(self, questions, *flags, **options):
        for question, points in questions.items():
            with self.subTest(question=question):
                words = [FILES.get(word, word) for word in question.split()]
                text = self.breakeven("ask", *words, *flags, **options).stdout
                if os.environ.get("SHOW"):
                    print(f"$ breakeven ask {question}\n{text}")
                self.assertLessEqual(len(text.splitlines()), 44)
                said = " ".join(text.split())
                self.assertNotIn("Tuned copies were not measured", said)
                for point in ["speed-up is", "phases", "What would", *points]:
                    self.assertRegex(said, point)

    def test_on_the_fake_device(self):
        flags = ("--budget=20s", "--threads=1")
        self.answer_each(ON_THE_FAKE, *flags, program=FAKE, FAKE_CONTEXT_S="0.01")

    def test_on_an_imagined_machine(self):
        others = [("matmul", "dtype=f32 batch=100"), ("matmul", "dtype=bf16")]
        others += [("stencil", "dtype=f32 dims=2 steps=100")]
        sweeps = [SWEEPS[1], *((*names, *SWEEPS[0][2:]) for names in others)]
        machine = Machine(sweeps=sweeps, scatter=0, rounds=2).write(self.folder / "machine")
        rows = [new for row in rows_of(machine / "timings.csv") for new in with_more_variants(row)]
        write_rows(machine / "timings.csv", rows)
        self.answer_each(ON_AN_IMAGINED_MACHINE, "--machine", machine)

    def test_ports_that_exist_already(self):
        """With no GPU here, the rows are a recorded machine's."""
        for question, point in PORTS.items():
            text = self.breakeven("ask", *question.split(), "--budget=0.1s", **NO_GPU).stdout
            self.assertRegex(" ".join(text.split()), point)
            self.assertLessEqual(len(text.splitlines()), 44)

    def test_on_a_recorded_machine(self):
        for question in [*ON_A_GPU, *AGAINST_A_LIBRARY][::2]:
            if not FILES.keys() & question.split():
                answer = self.json("ask", *question.split(), "--machine", RECORDED)
                self.assertIn(answer["verdict"], ("cpu", "tie", "gpu"), question)

    def test_estimates(self):
        for question, point in ESTIMATES.items():
            text = self.breakeven("estimate", *question.split()).stdout
            self.assertRegex(" ".join(text.split()), point)

    def test_the_longest_answer_loses_its_least_notes_and_rows(self):
        """Names fill their sentences, every mode has twenty variants, and the sweep is long."""
        positions = [2**i for i in range(1, 41)]
        sweeps = [("matmul", "dtype=f64", "size", positions, SWEEPS[1][4])]
        facts = {"gpu": "a GPU " * 60, "cpu": "a CPU " * 60}
        imagined = Machine(sweeps=sweeps, rounds=1, has_every_mode=True, facts=facts)
        machine = imagined.write(self.folder / "machine")
        rows = [new for row in rows_of(machine / "timings.csv") for new in with_more_variants(row)]
        slower = dict.fromkeys(("median_s", "low_s", "high_s"), 2)
        others = [row | slower for row in rows if row["size"] == "512"]
        rows += [row | {"variant": f"{row['variant']}{i}"} for row in others for i in range(20)]
        write_rows(machine / "timings.csv", rows)
        for flags, row in [
            ((), "the baseline.*GPU, staged.*kept on the GPU"),
            (("--sweep=size", "--threads=1"), "json it also covers: copies.* 256 .* 512 .* 1,024 "),
        ]:
            question = ("matmul", "--size=512", "--dtype=f64", "--machine", machine, *flags)
            text = self.breakeven("ask", *question).stdout
            self.assertIn(len(text.splitlines()), range(41, 45), text)
            self.assertRegex(" ".join(text.split()), f"break-even.*{row}")
        self.assertIn(
            "copies", [note["topic"] for note in self.json("ask", *question)["would_flip"]]
        )

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_on_a_gpu(self):
        rows = range(1, 200001)
        entries = "".join(f"{row} {row} 2\n{row} {row // 2 + 1} -1\n" for row in rows)
        banner = "%%MatrixMarket matrix coordinate real general\n200000 200000 400000\n"
        (self.folder / "sparse.mtx").write_text(banner + entries)
        self.answer_each(ON_A_GPU, "--require-gpu")

    @unittest.skipUnless(
        has_gpu() and can_check("fft") and can_check("solve"),
        "needs a GPU, FFTW or MKL, and a LAPACK",
    )
    def test_libraries_on_a_gpu(self):
        self.answer_each(AGAINST_A_LIBRARY, "--require-gpu")


unittest.main()
