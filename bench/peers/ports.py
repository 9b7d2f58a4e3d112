"""Holds `watch`'s forecasts against ports: five NumPy scripts, whose library calls move to CuPy.

A port copies its arrays on every call, and leaves all else on the CPU, as the forecast supposes.
Its time includes creating the GPU's context and handles, but not importing CuPy. Needs a GPU.
"""

import argparse
import csv
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TIE = 1.1


class Library:
    """Calls a routine of NumPy's by name, or CuPy's of that name with copies around it."""

    def __init__(self, module: str) -> None:
        self._module = importlib.import_module(module)

    def __call__(self, name: str, *arrays: Array) -> Any:
        routine: Any = reduce(getattr, name.split("."), self._module)
        if self._module is np:
            return routine(*arrays)
        results = routine(*map(self._module.asarray, arrays))
        if isinstance(results, tuple):
            return tuple(map(self._module.asnumpy, results))
        return self._module.asnumpy(results)


def random(*shape: int) -> Array:
    return np.random.default_rng(1).random(shape) - 0.5


def components(call: Library) -> float:
    x = random(12000, 3000)
    for _ in range(3):
        values, vectors = call("linalg.eigh", call("matmul", np.ascontiguousarray(x.T), x))
        x = np.tanh(call("matmul", x, vectors))
    return float(values[-1])


def kriging(call: Library) -> float:
    points, total = random(5000, 1), 0.0
    for length in (0.1, 0.2, 0.4):
        covariance = np.exp(-abs(points - points.T) / length) + np.eye(len(points))
        total += call("linalg.cholesky", covariance).trace()
        total += call("linalg.solve", covariance, points).sum()
    return float(total)


def layers(call: Library) -> float:
    x, weights = random(8192, 4096).astype("f4"), random(4096, 4096).astype("f4") / 16
    for _ in range(16):
        x = np.maximum(call("matmul", x, weights), 0)
    return float(x.mean(dtype="f8"))


def powers(call: Library) -> float:
    matrix = random(4000, 4000)
    for _ in range(16):
        matrix = call("matmul", matrix, matrix)
        matrix /= abs(matrix).max()
    return float(abs(matrix).mean())


def power_iteration(call: Library) -> float:
    """The one that loses: the matrix is copied for every product with a vector."""
    matrix, vector = random(1500, 1500) + 1, random(1500)
    for _ in range(2000):
        vector = call("matmul", matrix, vector)
        vector /= (size := abs(vector).max())
    return float(size)


SCRIPTS: dict[str, Callable[[Library], float]] = {
    script.__name__: script for script in (components, kriging, layers, powers, power_iteration)
}


def play(name: str, module: str) -> None:
    library = Library(module)
    start = time.perf_counter()
    result = SCRIPTS[name](library)
    print(json.dumps([time.perf_counter() - start, result]))


def output_of(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output(command))


def judge(program: Path, name: str, runs: int) -> dict[str, Any]:
    script = [sys.executable, __file__, "--play", name]
    with tempfile.TemporaryDirectory() as folder:
        watch: list[str | Path] = [program, "watch", "--require-gpu", "--out", folder, "--"]
        script_s, result = output_of(*watch, *script, "numpy")
        answer = json.loads((Path(folder) / "watch.json").read_text())
    ports = [output_of(*script, "cupy") for _ in range(runs)]
    if not np.allclose([port[1] for port in ports], result, rtol=1e-3):
        sys.exit(f"ports: {name} gave {ports[0][1]} on the GPU, and {result} on the CPU")
    wall_s, forecast_s = answer["wall_s"], answer["all_ported_s"]
    ported_s = wall_s - script_s + median(port[0] for port in ports)  # with Python's own start
    gains = sorted([wall_s / forecast_s, wall_s / ported_s])
    return {
        "script": name,
        "numpy_s": round(wall_s, 3),
        "forecast_s": round(forecast_s, 3),
        "ported_s": round(ported_s, 3),
        "error": round(forecast_s / ported_s - 1, 3),
        "wrong_side": gains[0] < 1 / TIE and gains[1] > TIE,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/breakeven"))
    parser.add_argument("--runs", type=int, default=3, help="of each port (%(default)s)")
    parser.add_argument("--play", nargs=2, metavar=("SCRIPT", "MODULE"), help="run just that")
    arguments = parser.parse_args()
    if arguments.play:
        play(*arguments.play)
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, name in enumerate(SCRIPTS):
        row = judge(arguments.program.resolve(), name, arguments.runs)
        writer.writerows([row, row.values()] if number == 0 else [row.values()])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
