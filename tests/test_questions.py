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
]


class Questions(Case):
    def test_each(self):
        for question, points in QUESTIONS:
            with self.subTest(question=question):
                words = [MODEL if word == "M" else word for word in question.split()]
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
