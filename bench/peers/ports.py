"""Compares `watch`'s forecasts with ports: NumPy scripts, whose library calls move to CuPy.

A port copies its arrays on every call, and leaves all else on the CPU, as `watch` assumes. Whole
processes are timed, so importing CuPy, starting the GPU and exiting all count. It needs a GPU and
CuPy, and ends with status 1 if a held-out script's forecast misses the aim.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import port_scripts
from port_scripts import HELD_OUT, SCRIPTS

TIE = 1.1
AIM = 0.15


def play(name: str, module: str, *launcher: str | Path) -> Any:
    """What the script printed, and how long its process took."""
    command = [*launcher, sys.executable, port_scripts.__file__, name, module]
    start = time.perf_counter()
    output = subprocess.check_output(command)
    return {"wall_s": time.perf_counter() - start, **json.loads(output)}


def compare_with_port(name: str, result: float, answer: Any, runs: int) -> dict[str, Any]:
    play(name, "cupy")  # fills CuPy's cache of compiled kernels, and the system's of files
    ports = [play(name, "cupy") for _ in range(runs)]
    if not np.allclose([port["result"] for port in ports], result, rtol=1e-3):
        sys.exit(f"ports: {name} gave {ports[0]['result']} on the GPU, and {result} on the CPU")
    ported_s, forecast_s = median(port["wall_s"] for port in ports), answer["all_ported_s"]
    gains = sorted([answer["wall_s"] / forecast_s, answer["wall_s"] / ported_s])
    return {
        "ported_s": round(ported_s, 3),
        "import_s": round(median(port["import_s"] for port in ports), 3),
        "error": round(forecast_s / ported_s - 1, 3),
        "wrong_side": gains[0] < 1 / TIE and gains[1] > TIE,
    }


def judge(name: str, arguments: argparse.Namespace) -> dict[str, Any]:
    basis = ["--machine", arguments.machine] if arguments.machine else ["--require-gpu"]
    with tempfile.TemporaryDirectory() as folder:
        watch = [arguments.program.resolve(), "watch", *basis, "--out", folder, "--"]
        result = play(name, "numpy", *watch)["result"]
        answer = json.loads((Path(folder) / "watch.json").read_text())
    return {
        "script": name,
        "numpy_s": round(answer["wall_s"], 3),
        "forecast_s": round(answer["all_ported_s"], 3),
        **({} if arguments.machine else compare_with_port(name, result, answer, arguments.runs)),
        "held_out": SCRIPTS[name] in HELD_OUT,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/breakeven"))
    parser.add_argument("--runs", type=int, default=3, help="of each port (%(default)s)")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=SCRIPTS,
        default=[script.__name__ for script in HELD_OUT],
        metavar="SCRIPT",
        help="the scripts (the held-out ones)",
    )
    parser.add_argument("--machine", help="only forecast, from these stored results; needs no GPU")
    arguments = parser.parse_args()
    writer, misses = csv.writer(sys.stdout, lineterminator="\n"), []
    for number, name in enumerate(arguments.only):
        row = judge(name, arguments)
        writer.writerows([row, row.values()] if number == 0 else [row.values()])
        sys.stdout.flush()
        if row["held_out"] and abs(row.get("error", 0)) > AIM:
            misses.append(name)
    if misses:
        sys.exit(f"ports: the forecast is off by over {AIM:.0%} for {', '.join(misses)}")


if __name__ == "__main__":
    main()
