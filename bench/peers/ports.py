"""Compares `watch`'s predictions with ports: NumPy scripts, whose library calls move to CuPy.

A port copies its arrays on every call, and leaves all else on the CPU, as `watch` assumes.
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
from functools import reduce
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from port_scripts import HELD_OUT, SCRIPTS, Array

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


def run_script(name: str, module: str) -> None:
    library = Library(module)
    start = time.perf_counter()
    result = SCRIPTS[name](library)
    print(json.dumps([time.perf_counter() - start, result]))


def output_of(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output(command))


def compare_with_port(program: Path, name: str, runs: int) -> dict[str, Any]:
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
        "held_out": SCRIPTS[name] in HELD_OUT,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/breakeven"))
    parser.add_argument("--runs", type=int, default=3, help="of each port (%(default)s)")
    parser.add_argument("--only", nargs="+", choices=SCRIPTS, default=SCRIPTS, metavar="SCRIPT")
    parser.add_argument("--play", nargs=2, metavar=("SCRIPT", "MODULE"), help="run just that")
    arguments = parser.parse_args()
    if arguments.play:
        run_script(*arguments.play)
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, name in enumerate(arguments.only):
        row = compare_with_port(arguments.program.resolve(), name, arguments.runs)
        writer.writerows([row, row.values()] if number == 0 else [row.values()])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
