"""Holds `try` on the programs in examples/programs/ against their hand-written CUDA ports.

Every time is a whole process's, with CUDA's start, but for `port_work_s`, which the port prints.
`of_port` is the share of the port's speed that `try` reaches. Then come the loop nests in
nests/, each with the time of one call on data that is in place. Needs a GPU and nvcc, and without
--saved the other compilers too.
"""

import argparse
import csv
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

FOLDER = Path(__file__).resolve().parents[2] / "examples/programs"
EXAMPLES = {
    "cavity": ("cavity.c", os.environ.get("CC", "cc")),
    "poisson": ("poisson.cpp", os.environ.get("CXX", "c++")),
    "tsunami": ("tsunami.f90", os.environ.get("FC", "gfortran")),
}
NESTS = Path(__file__).resolve().parent / "nests"
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]\d+)?")
TOLERANCE = 2e-6  # the shortest result has seven digits


class Run(NamedTuple):
    wall_s: float
    printed_s: float
    results: str


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    try:
        return subprocess.check_output(command, cwd=folder, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"programs: {error}")


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    output = output_of(*command)
    wall_s = time.perf_counter() - start
    results, _, timing = output.rpartition("time:")
    return Run(wall_s, float(timing.split()[0]), results)


def agree(one: str, other: str) -> bool:
    return NUMBER.sub("0", one) == NUMBER.sub("0", other) and all(
        math.isclose(float(a), float(b), rel_tol=TOLERANCE)
        for a, b in zip(NUMBER.findall(one), NUMBER.findall(other), strict=True)
    )


def build_port(source: Path, folder: Path) -> Path:
    nvcc = os.environ.get("CUDACXX", "nvcc")
    output_of(nvcc, "-O3", "-arch=native", source, "-o", folder / "port")
    return folder / "port"


def cpu_results(name: str, saved: Path | None, folder: Path) -> str:
    if saved:
        builds = saved / name / "builds"
        libraries = [os.environ.get("LD_LIBRARY_PATH", ""), str(builds / "spare")]
        setting = "LD_LIBRARY_PATH=" + ":".join(filter(None, libraries))
        return run("env", setting, min(builds.glob("as-built*"))).results
    source, compiler = EXAMPLES[name]
    output_of(compiler, "-O3", "-fopenmp", FOLDER / source, "-lm", "-o", "cpu", folder=folder)
    return run(folder / "cpu").results


def answer_of_try(program: Path, subject: Path, folder: Path) -> Any:
    options: list[str | Path] = ["--require-gpu", "--format", "json", "--out", folder / "results"]
    return json.loads(output_of(program, "try", subject, *options))


def run_port(name: str, saved: Path | None, runs: int, folder: Path) -> list[Run]:
    build_port(FOLDER / f"{name}.cu", folder)
    expected = cpu_results(name, saved, folder)
    ports = [run(folder / "port") for _ in range(runs)]
    for port in ports:
        if not agree(port.results, expected):
            sys.exit(f"programs: {name}.cu printed\n{port.results}and the CPU\n{expected}")
    return ports


def measure(program: Path, name: str, saved: Path | None, runs: int) -> dict[str, Any]:
    subject = saved / name if saved else FOLDER / EXAMPLES[name][0]
    with tempfile.TemporaryDirectory() as folder:
        ports = run_port(name, saved, runs, Path(folder))
        answer = answer_of_try(program, subject, Path(folder))
    port_s, gpu_s = median(port.wall_s for port in ports), answer["gpu_s"]
    cpu_s = min(filter(None, [answer["cpu_s"], answer["tuned_cpu_s"]]))
    figures = {
        "best_cpu_s": cpu_s,
        "try_s": gpu_s,
        "start_s": answer["start_s"],
        "least_gpu_s": answer["least_gpu_s"],
        "port_s": port_s,
        "port_work_s": median(port.printed_s for port in ports),
        "try_speedup": gpu_s and cpu_s / gpu_s,
        "port_speedup": cpu_s / port_s,
        "of_port": gpu_s and port_s / gpu_s,
    }
    row = {"program": name, "verdict": answer["verdict"], "same_output": answer["same_output"]}
    return row | {key: value and round(value, 3) for key, value in figures.items()}


def measure_nests(program: Path, saved: Path | None) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        ports = output_of(build_port(NESTS / "nests.cu", Path(folder)))
        answer = answer_of_try(
            program, saved / "nests" if saved else NESTS / "nests.c", Path(folder)
        )
    port_s = {name: float(seconds) for name, seconds in map(str.split, ports.splitlines())}
    rows = []
    for loop in answer["loops"]:
        name = loop["function"]
        if name not in port_s:
            continue
        call_s = loop["gpu_s"] and (loop["gpu_s"] - loop["prefetch_s"]) / loop["runs"]
        rows.append(
            {
                "nest": name,
                "threads_each": loop["threads_each"],
                "try_us": call_s and round(1e6 * call_s, 1),
                "port_us": round(1e6 * port_s[name], 1),
                "of_port": call_s and round(port_s[name] / call_s, 3),
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/breakeven"))
    parser.add_argument("--runs", type=int, default=3, help="of each port (%(default)s)")
    names = [*EXAMPLES, "nests"]
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME")
    parser.add_argument(
        "--saved", type=Path, metavar="DIR", help="try what `try --save DIR/NAME` left for each"
    )
    arguments = parser.parse_args()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, name in enumerate(name for name in arguments.only if name in EXAMPLES):
        row = measure(arguments.program.resolve(), name, arguments.saved, arguments.runs)
        writer.writerows([row, row.values()] if number == 0 else [row.values()])
        sys.stdout.flush()
    if "nests" in arguments.only:
        rows = measure_nests(arguments.program.resolve(), arguments.saved)
        writer.writerows([rows[0], *(row.values() for row in rows)])


if __name__ == "__main__":
    main()
