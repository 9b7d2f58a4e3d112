"""The examples of `try` as plug-ins, and the same loops written by hand as further variants."""

import os
import subprocess
import tempfile
from pathlib import Path

from harness import Harness, HarnessError

ROOT = Path(__file__).resolve().parents[2]
BY_HAND = "by-hand"
SIZES = {
    "saxpy": [1 << 16, 1 << 25],
    "heat": [256, 2048],
    "nbody": [2048, 16384],
    "sparse": [1 << 14, 1 << 21],
    "monte_carlo": [1 << 16, 1 << 23],
}
# What `try` compiles with.
C_FLAGS = (
    "-std=gnu11 -D_GNU_SOURCE -O3 -fopenmp -march=native -mprefer-vector-width=512 "
    "-fno-math-errno -ffp-contract=fast -fassociative-math -fno-signed-zeros -fno-trapping-math "
    "-D__FAST_MATH__"
)


def run_all(commands: list[list[str | Path]], folder: str) -> None:
    environment = {**os.environ, "XDG_CACHE_HOME": folder}
    started = [
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        for command in commands
    ]
    for process in started:
        complaint = process.communicate()[1].decode()
        if process.returncode != 0:
            raise HarnessError(complaint)


def add_plugins(harness: Harness, saved: Path | None) -> None:
    """Takes the very plug-ins that `try` builds for this machine, from a cache of their own; or
    on a machine with no LLVM, those in the folder `saved`."""
    program, here = harness.library.with_name("breakeven"), Path(__file__).resolve().parent
    briefly = ["--size", "16", "--budget", "1ms", *([] if harness.gpu else ["--cpu-only"])]
    commands: list[list[str | Path]] = [
        [program, "try", ROOT / f"examples/loops/{name}.c", *briefly] for name in SIZES if not saved
    ]
    include = [f"-I{ROOT}/bench", f"-I{ROOT}/bench/include"]
    cuda = ["-DWITH_CUDA"] if harness.gpu else []
    commands.append(["cc", *C_FLAGS.split(), *cuda, *include, "-fPIC", "-c", here / "by_hand.c"])
    link: list[str | Path] = ["cc", "by_hand.o"]
    if harness.gpu:
        nvcc = [os.environ.get("CUDACXX", "nvcc"), "-arch=native", "-O2", "-Xcompiler=-fPIC"]
        commands.append([*nvcc, *include, "-c", here / "by_hand.cu", "-o", "kernels.o"])
        link = [*nvcc, "by_hand.o", "kernels.o"]
    with tempfile.TemporaryDirectory() as folder:
        run_all(commands, folder)
        run_all([[*link, "-shared", "-lm", "-o", "by_hand.so"]], folder)
        built = Path(folder).glob("breakeven/**/*.so")
        tried = [saved.resolve() / f"{name}.so" for name in SIZES] if saved else built
        for plugin in [*tried, Path(folder, "by_hand.so")]:
            harness.add_plugin(plugin)
