"""The compilers keep the branch probe's 32 paths apart, each with its own constant in its code."""

import os
import re
import shutil
import subprocess
import unittest

from blackbox import BUILD, ROOT, Case, skip

MULTIPLIERS = {(0x2C1B3C6D + 0x01234568 * path) % 2**32 for path in range(32)}
NVCC = os.environ.get("NVCC", "")

if not shutil.which("objdump") or os.uname().machine != "x86_64":
    skip("needs objdump and x86-64")


class Paths(Case):
    def test_cpu(self):
        (built,) = BUILD.glob("cpu/CMakeFiles/cpu_baseline_32.dir/branch.c.o")
        code = subprocess.check_output(["objdump", "-d", built], text=True)
        found = {int(number, 16) % 2**32 for number in re.findall(r"imul\s+\$(0x\w+)", code)}
        self.assertLessEqual(MULTIPLIERS, found)

    @unittest.skipUnless(NVCC, "built without CUDA")
    def test_gpu(self):
        ptx = self.folder / "branch.ptx"
        source = ROOT / "kernels/branch.cu"
        headers = ["-I", ROOT / "bench", "-I", ROOT / "bench/include"]
        subprocess.run([NVCC, "-std=c++17", "-ptx", *headers, source, "-o", ptx], check=True)
        kernels = ptx.read_text().split(".entry")[1:]
        self.assertEqual(len(kernels), 2)
        for kernel in kernels:
            found = {
                int(number) % 2**32 for number in re.findall(r"mul\.lo\.s32.*, (-?\d+);", kernel)
            }
            self.assertLessEqual(MULTIPLIERS, found)


unittest.main()
