"""Which toolkit and which GPUs the build chooses, with scripts in place of nvcc and nvidia-smi."""

import json
import os
import re
import shutil
import subprocess
import unittest

from blackbox import BUILD, ROOT, Case, skip

SUPPORTED = {
    "11.2": "35 37 50 52 53 60 61 62 70 72 75 80 86",
    "11.4": "35 37 50 52 53 60 61 62 70 72 75 80 86 87",
    "12.9": "50 52 53 60 61 62 70 72 75 80 86 87 89 90 100 101 103 120 121",
    "13.0": "75 80 86 87 88 89 90 100 110 103 120 121",
}

# Stops where CMake would try the compiler.
PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(choice NONE)
macro(enable_language)
  message(STATUS "chose [${CMAKE_CUDA_COMPILER}] [${CMAKE_CUDA_ARCHITECTURES}]")
  return()
endmacro()
include("${ROOT}/cmake/cuda.cmake")
"""

if not shutil.which("cmake"):
    skip("needs cmake on the PATH")


class Toolkits(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        for version, supported in SUPPORTED.items():
            self.script(
                self.nvcc(version),
                f'[ "$1" = --version ] && echo "release {version}," && exit\n'
                f"printf 'compute_%s\\n' {supported}",
            )
        self.gpus(None)

    def nvcc(self, version):
        return str(self.folder / version / "bin/nvcc")

    def script(self, path, text):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def gpus(self, listed):
        text = f"printf '%s\\n' {listed}" if listed else "echo 'failed with code 75'; exit 9"
        self.script("driver/nvidia-smi", text)

    def configure(self, *arguments, on_path="13.0", fresh=True, **environment):
        """The compiler and the architectures; or, if CMake refuses, what it says."""
        if fresh:
            shutil.rmtree(self.folder / "build", ignore_errors=True)
        path = f"{self.folder}/driver:{self.folder}/{on_path}/bin:{os.environ['PATH']}"
        done = subprocess.run(
            ["cmake", "-B", "build", "-DBREAKEVEN_CUDA=AUTO", f"-DROOT={ROOT}", *arguments],
            cwd=self.folder,
            env={"PATH": path, **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            return " ".join(done.stderr.split())
        if "put off" in done.stdout:
            return "put off"
        nvcc, chosen = re.search(r"chose \[(.*)\] \[(.*)\]", done.stdout).groups()
        return nvcc, chosen.replace("-real", "").replace("-virtual", "ptx").replace(";", " ")

    def test_a_login_node_builds_for_every_generation(self):
        for version, expected in {
            "11.4": "35 50 60 70 75 80 86 35ptx 86ptx",
            "12.9": "50 60 70 75 80 86 90 100 120 50ptx 120ptx",
            "13.0": "75 80 86 90 100 110 120 75ptx 120ptx",
        }.items():
            self.assertEqual(self.configure(on_path=version), (self.nvcc(version), expected))

    def test_a_run_with_no_gpu_puts_the_gpu_side_off(self):
        everything, here = self.configure(), {"BREAKEVEN_RUN_HERE": "1"}
        self.assertEqual(self.configure(fresh=False, **here), everything)
        self.assertEqual(self.configure(**here), "put off")
        self.assertEqual(self.configure(fresh=False), everything)
        self.assertEqual(self.configure("-DBREAKEVEN_CUDA=ON", **here), everything)
        self.assertEqual(self.configure(CUDAARCHS="80", **here)[1], "80")
        self.assertEqual(self.configure(**here), "put off")
        self.gpus("9.0")
        self.assertEqual(self.configure(fresh=False, **here)[1], "90 90ptx")

    def test_only_run_may_put_it_off_and_packages_are_for_every_gpu(self):
        for target in ("run", "build", "test", "install", "package"):
            command = ["make", "-n", "-C", ROOT, target]
            steps = subprocess.check_output(command, text=True, env={"PATH": os.environ["PATH"]})
            self.assertEqual("BREAKEVEN_RUN_HERE" in steps, target == "run")
            self.assertEqual("ALL_GPUS=ON" in steps, target in ("install", "package"))

    def test_the_gpus_here(self):
        everything = self.configure()
        self.gpus("9.0 9.0")
        self.assertEqual(self.configure(fresh=False), everything)
        self.assertEqual(self.configure()[1], "90 90ptx")
        self.assertEqual(self.configure("-DBREAKEVEN_ALL_GPUS=ON", fresh=False), everything)
        self.assertEqual(self.configure(CUDAARCHS="80;86")[1], "80 86")
        self.assertEqual(self.configure("-DCMAKE_CUDA_ARCHITECTURES=89", CUDAARCHS="80")[1], "89")
        self.gpus("8.0 9.0")
        self.assertIn("86ptx", self.configure(on_path="11.4")[1])

    def test_a_named_toolkit_comes_before_the_path_and_is_kept(self):
        nvcc, root = self.nvcc("12.9"), str(self.folder / "12.9")
        self.assertEqual(self.configure(f"-DCUDAToolkit_ROOT={root}")[0], nvcc)
        self.assertEqual(self.configure(CUDAToolkit_ROOT=root)[0], nvcc)
        self.assertEqual(self.configure(CUDACXX=nvcc)[0], nvcc)
        self.assertEqual(self.configure(CUDACXX=nvcc, fresh=False)[0], nvcc)
        self.assertEqual(self.configure(fresh=False)[0], nvcc)

    @unittest.skipUnless(os.environ.get("NVCC"), "needs a build with CUDA")
    def test_each_kernel_is_compiled_once_with_warnings_and_a_stream_for_each_thread(self):
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        for file in (ROOT / "kernels").rglob("*.cu"):
            commands = [
                entry["command"].split() for entry in entries if file.samefile(entry["file"])
            ]
            self.assertEqual(len(commands), 1, file)
            self.assertIn("--default-stream=per-thread", commands[0])
            self.assertNotIn("-w", commands[0])

    @unittest.skipUnless(os.environ.get("NVCC"), "needs a build with CUDA")
    def test_cublas_is_loaded_only_on_demand_and_has_every_function_that_is_looked_up(self):
        program = BUILD / "breakeven"
        self.assertNotIn("libcu", subprocess.check_output(["ldd", program], text=True))
        names = set(re.findall(r"(?<=\0)cublas[A-Z]\w+(?=\0)", program.read_text("latin-1")))
        self.assertIn("cublasSgemm_v2", names)
        source = "".join(f"void {name}(void), (*p_{name})(void) = {name};\n" for name in names)
        frozen = (ROOT / "tests/compat/format-1/plugin/frozen.c").read_text()
        for calls in (source, ""):
            plugin = self.compile(calls + frozen, "a.so")
            loaded = self.breakeven("list", "--plugin", plugin, LD_DEBUG="files").stderr
            self.assertEqual("libcublas" in loaded, bool(calls))

    def test_refusals(self):
        self.assertIn("no nvcc is there", self.configure(CUDACXX="/absent/nvcc"))
        self.assertIn("no nvcc is there", self.configure(CUDAToolkit_ROOT="/absent"))
        self.assertIn("11.4 or newer is needed", self.configure(on_path="11.2"))
        self.configure()
        self.assertIn(
            "another build folder", self.configure(CUDACXX=self.nvcc("11.4"), fresh=False)
        )


unittest.main()
