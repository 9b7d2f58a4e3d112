"""Runs the commands in the README and the docs, in order, in a folder like a checkout.

Measuring is cut short, no plots are drawn, and schedulers are imitated. What .ci/run builds anyway
is not built again: the project's make targets are only looked up, and plug-ins get their CPU
halves.
"""

import importlib.util
import os
import re
import struct
import subprocess
import sys
import unittest

from blackbox import BUILD, NO_GPU, PYTHON, ROOT, Case, debian_has
from has_llvm import HAS_LLVM

SHORTENED = f"""#!/bin/sh
spent=0 # the status of a sweep that its budget cut short
case "$1" in
ask) set -- "$@" --budget 0.1s --threads 1 ;;
run) PATH=; set -- "$@" --size 64 --quick --threads 1 ;;
report | compare) PATH= ;;
try) case "$*" in
    *examples/programs/*) line=$*; set -- ${{line%% -- *}} -- 32 8 ;;
    "try saved") ;;
    *--sweep*) set -- "$@" --budget 0.1s --cpu-only --threads 1; spent=85 ;;
    *) set -- "$@" --size 32 --budget 0.1s --cpu-only --threads 1 ;;
    esac ;;
watch) shift; set -- watch --budget 0.1s "$@" ;;
check) set -- "$@" --quick ;;
esac
'{BUILD}/breakeven' "$@"
status=$?
[ "$status" = "$spent" ] || exit "$status"
"""
IMITATIONS = {
    "sinfo": "echo 'gpu|gpu:t4:1|(null)|16|64000|gpu|up|infinite|idle'",
    "sbatch": "echo 1",
    "condor_submit": "echo 1.0 - 1.0",
    "condor_status": "echo Tesla T4",
    "cmake": 'PATH=${PATH#*:}; [ "$1" != -S ] || set -- "$@" -DBREAKEVEN_CUDA=OFF; exec cmake "$@"',
    "make": 'PATH=${PATH#*:}; exec make -n -C "$SOURCE" "$@"',
}
NEEDS_A_GPU = re.compile(r"--require-gpu|second_opinion|--target standalone")
NEEDS_NUMPY = re.compile(r"python3 examples/|watch results/pca")
NEEDS_LLVM = re.compile(r"\btry |\bnew \S+\.c$|/blur\.so\"")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_with_numpy():
    if importlib.util.find_spec("numpy"):
        return sys.executable
    return PYTHON if debian_has("numpy") else None


def npy(shape, values):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    return b"\x93NUMPY\1\0\x76\0" + header.encode() + struct.pack(f"<{len(values)}f", *values)


def commands_in(page):
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    lines = [re.sub(" +# .*", "", line) for block in blocks for line in block.splitlines()]
    # build/ is on the PATH, so a command that two pages share runs once.
    return [line.removeprefix("build/") for line in lines]


class Manual(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "build").mkdir()
        for name in ("data", "examples"):
            (self.folder / name).symlink_to(ROOT / name)
        for config in BUILD.glob("*.cmake"):
            (self.folder / "build" / config.name).symlink_to(config)
        scripts = {name: f"#!/bin/sh\n{line}\n" for name, line in IMITATIONS.items()}
        for name, script in {**scripts, "breakeven": SHORTENED}.items():
            (self.folder / "build" / name).write_text(script)
            (self.folder / "build" / name).chmod(0o755)
        for name, content in {
            "keys.npy": npy((3,), [3, 1, 2]),
            "levels.csv": b"day,level\n2020-01-01,3.5\n",
            "houses.csv": b"price,a,b,c,d,e,f,g,h\n9.5,1,2,3,4,5,6,7,8\n",
            "a.mtx": b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 2.5\n",
            "b.csv": b"1,2\n3,4\n",
        }.items():
            (self.folder / name).write_bytes(content)

    def run_all(self, commands):
        path = f"{self.folder / 'build'}:{os.environ['PATH']}"
        environment = {**os.environ, **NO_GPU, "PATH": path, "SOURCE": str(ROOT)}
        ran = {}
        for command in commands:
            if command in ran or NEEDS_A_GPU.search(command):
                continue
            with self.subTest(command=command):
                done = subprocess.run(
                    command,
                    shell=True,
                    cwd=self.folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                ran[command] = done.stdout
                self.assertEqual(done.returncode, 0, done.stderr)
        return ran

    def test_the_pages(self):
        lines = [line for page in PAGES for line in commands_in(page)]
        plain = [x for x in lines if not NEEDS_NUMPY.search(x) and not NEEDS_LLVM.search(x)]
        self.assertGreater(len(self.run_all(plain)), 40)

    @unittest.skipUnless(HAS_LLVM, "needs LLVM")
    def test_the_examples_that_need_llvm(self):
        ran = self.run_all(x for page in PAGES for x in commands_in(page) if NEEDS_LLVM.search(x))
        self.assertIn("CPU, at best", "".join(ran.values()))

    @unittest.skipUnless(python_with_numpy(), "needs NumPy")
    def test_the_examples_that_need_numpy(self):
        python = self.folder / "build/python3"
        python.write_text(f"#!/bin/sh\nexec '{python_with_numpy()}' \"$@\"\n")
        python.chmod(0o755)
        ran = self.run_all(x for page in PAGES for x in commands_in(page) if NEEDS_NUMPY.search(x))
        self.assertIn("the largest variance is", "".join(ran.values()))


unittest.main()
