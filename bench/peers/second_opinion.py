"""Puts the suite's times beside those of standalone.cu and of a few lines of NumPy, as CSV.

Usage: second_opinion.py BUILD [situations]
"""

import csv
import json
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from harness import Harness

SIZES = {
    "matmul": 2048,
    "dot": 2**24,
    "sort": 2**23,
    "tree": 2**19,
    "mlp-forward": 2**14,
    "mlp-train": 2**14,
}
SMALL_SIZES = {"matmul": 256, "dot": 2**20, "mlp-forward": 32}  # where situations matter
TURNS = 5  # the two programs alternate, as a shared machine drifts
RANDOM = np.random.default_rng(1)

Turn = Iterator[tuple[str, float, float]]
"""For each mode, the suite's seconds and the other's."""


def floats(*shape: int) -> Any:
    return RANDOM.random(shape, dtype=np.float32) - np.float32(0.5)


def network(batch: int, train: bool) -> Callable[[], object]:
    weights = [floats(*layer) / 8 for layer in pairwise((784, 256, 128, 10))]
    rows, labels = floats(batch, 784), RANDOM.integers(10, size=batch)

    def call() -> object:
        values = [rows]
        for weight in weights[:-1]:
            values.append(np.maximum(values[-1] @ weight, 0))
        delta = np.exp(values[-1] @ weights[-1])
        delta /= delta.sum(axis=1, keepdims=True)
        if not train:
            return delta
        delta[np.arange(batch), labels] -= 1
        gradients = []
        for weight, value in zip(weights[::-1], values[::-1], strict=True):
            gradients.append(value.T @ delta)
            delta = (delta @ weight.T) * (value > 0) if value is not rows else delta
        return gradients

    return call


def in_numpy(workload: str, size: int) -> Callable[[], object] | None:
    if workload in ("matmul", "dot"):
        a, b = (floats(*[size] * (2 if workload == "matmul" else 1)) for _ in range(2))
        return lambda: a @ b
    if workload == "sort":
        keys = RANDOM.integers(2**32, size=size, dtype=np.uint32)
        return lambda: np.sort(keys)
    return None if workload == "tree" else network(size, workload == "mlp-train")


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def time_modes(build: Path, workload: str, size: int) -> Turn:
    asked = ("ask", workload, "--size", size, "--budget", "3.5s", "--format", "json")
    suite = json.loads(output_of(build / "breakeven", *asked))
    lines = output_of(build / "standalone", "modes", workload, size).splitlines()
    times = {mode: float(seconds) for mode, seconds in map(str.split, lines)}
    if call := in_numpy(workload, size):
        times["cpu"] = median(timeit.repeat(call, number=1, repeat=7))
    for mode, seconds in times.items():
        if ours := suite[mode.split("-")[0] + "_s"]:
            yield mode, ours, seconds


def time_situations(harness: Harness, build: Path, workload: str, size: int) -> Turn:
    lines = output_of(build / "standalone", "situations", workload, size).splitlines()
    for situation, mode, seconds in map(str.split, lines):
        harness.load(workload, f"size={size} situation={situation}")
        threads = harness.threads if mode == "host" else 0
        ours = median(harness.time("tuned", mode, threads) for _ in range(7))
        yield f"{situation} {mode}", ours, float(seconds)


def compare(sizes: dict[str, int], take_turn: Callable[[str, int], Turn]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["workload", "size", "mode", "suite_s", "standalone_s", "ratio", "low", "high"])
    for workload, size in sizes.items():
        turns = [row for _ in range(TURNS) for row in take_turn(workload, size)]
        for mode in dict.fromkeys(row[0] for row in turns):
            ours = [row[1] for row in turns if row[0] == mode]
            theirs = [row[2] for row in turns if row[0] == mode]
            ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
            numbers = [median(ours), median(theirs), median(ratios), min(ratios), max(ratios)]
            writer.writerow([workload, size, mode, *(f"{number:.4g}" for number in numbers)])
        sys.stdout.flush()


def main(build: Path, of_situations: bool) -> None:
    if of_situations:
        harness = Harness(build / "libpeer_bridge.so", 0)
        compare(SMALL_SIZES, partial(time_situations, harness, build))
    else:
        compare(SIZES, partial(time_modes, build))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build"), sys.argv[2:] == ["situations"])
