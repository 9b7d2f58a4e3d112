"""Questions that people really ask. Each is one command, whose answer must bring out the cause."""

import os
import re
import time
import unittest

from blackbox import ROOT, Case, has_gpu, skip

MODEL = ROOT / "data/inputs/digits-xgboost.ubj"
QUESTIONS = [
    (
        "dot --size 10000 --dtype f64 --keep all --calls 100",
        ["launch latency", "reading back", "no upload", "not to blame"],
    ),
    ("matmul --shape 1x30x100", ["The CPU wins", "launch latency"]),
    ("matmul --shape 2x1000000x2", ["The CPU wins", "flops for each byte copied, at any size"]),
    ("matmul --size 2048 --dtype f64", [r"f64 rate is .* beside .* in f32"]),
    ("matmul --size 320 --dtype f64", [r"A first port.* plain serial loop.* best CPU code"]),
    ("sort --size 50M --dtype i64 --order nearly-sorted", ["In random order the CPU takes"]),
    ("tree --model M --size 1 --keep model", ["launch latency", "break-even between size"]),
    ("tree --model M --size 100 --calls 100000 --keep model", ["a call", "In chunks of"]),
    (
        "mlp-train --layers 7,32,32,2 --size 16 --keep model --sweep size",
        ["break-even between size", "A framework adds"],
    ),
    ("dot --size 1M --calls 1", ["cold call", "Warm, it is", "The cause is start-up", "repay"]),
    ("map --op triad --size 60M --dtype f64", ["The CPU wins", "at any size", "on the GPU"]),
    ("map --op threshold --size 2M --calls 1", ["The cause is start-up"]),
    ("reduce --size 1e8", ["The CPU wins", "The link moves this data at"]),
    ("scan --size 100k", ["The CPU wins", "launch latency"]),
    ("cg --size 35000 --steps 200", ["waits for a scalar", "break-even between size"]),
    ("spmv --input SPARSE --keep model --calls 1000", ["With the matrix copied on every call"]),
    ("fft --shape 1024x512 --calls 1", ["cuFFT against", "Plans take .* on the GPU and"]),
    ("solve --size 5000 --dtype f64", ["cuSOLVER against", "As Linpack counts it"]),
    ("matmul --size 10 --batch 100", ["a launch for each product"]),
    (
        "matmul --size 4096 --dtype bf16",
        ["With tensor cores for bf16", "The cause is the copies|limits it is the copies"],
    ),
    ("stencil --shape 2048x2048 --steps 100", ["steps? between copies"]),
]


class Questions(Case):
    def test_each(self):
        rows = range(1, 200001)
        entries = "".join(f"{row} {row} 2\n{row} {row // 2 + 1} -1\n" for row in rows)
        banner = "%%MatrixMarket matrix coordinate real general\n200000 200000 400000\n"
        (self.folder / "sparse.mtx").write_text(banner + entries)
        files = {"M": MODEL, "SPARSE": "sparse.mtx"}
        for question, points in QUESTIONS:
            with self.subTest(question=question):
                words = [files.get(word, word) for word in question.split()]
                start = time.monotonic()
                text = self.breakeven("ask", *words, "--require-gpu").stdout
                if os.environ.get("SHOW"):
                    print(f"$ breakeven ask {question}  # {time.monotonic() - start:.1f} s\n{text}")
                self.assertLessEqual(len(text.splitlines()), 44)
                for point in ["speed-up is", "phases", "What would", *points]:
                    self.assertRegex(re.sub(r"\s+", " ", text), point)


if not has_gpu():
    skip("no GPU")
unittest.main()
