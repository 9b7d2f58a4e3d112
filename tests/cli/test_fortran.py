"""A plug-in's Fortran half is built as its C half is, and no source is passed over in silence."""

import json
import os
import shutil
import subprocess
import unittest

from blackbox import BUILD, Case, skip

PLUGIN = """
#include <breakeven.h>
int twice(const float *in, float *out, size_t count);
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size;
    return NULL;
}
static const char *in_c(const BeCall *call) {
    for (size_t i = 0; i < call->count; i++)
        ((float *)call->buffers[1])[i] = 2 * ((float *)call->buffers[0])[i];
    return NULL;
}
static const char *in_fortran(const BeCall *call) {
    int threads = twice(call->buffers[0], call->buffers[1], call->count);
    return threads == call->threads ? NULL : "it ran on another number of threads";
}
BE_PLUGIN(registrar) {
    const BeWorkload workload = {sizeof workload, "twice", .describe = describe};
    const BeVariant variants[] = {{sizeof(BeVariant), "twice", "c", BE_CPU, .run = in_c},
                                  {sizeof(BeVariant), "twice", "f", BE_CPU, .run = in_fortran}};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, 2);
}
"""
LOOP = """
integer(c_int) function twice(x, y, n) bind(c)
  use iso_c_binding
  integer(c_size_t), value :: n
  real(c_float) :: x(n), y(n)
  integer(c_size_t) :: i
  integer :: threads
  threads = 0
  !$omp parallel reduction(+:threads)
  threads = threads + 1
  !$omp do
  do i = 1, n
    y(i) = 2 * x(i)
  end do
  !$omp end parallel
  twice = threads
end function
"""

if not shutil.which("cmake"):
    skip("needs cmake on the PATH")


class Fortran(Case):
    def cmake(self, *arguments, **environment):
        return subprocess.run(
            ["cmake", *arguments],
            cwd=self.folder,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            check=False,
        )

    def configure(self, lines, **environment):
        (self.folder / "twice.c").write_text(PLUGIN)
        (self.folder / "loop.f90").write_text(LOOP)
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\nproject(twice C)\n"
            f"find_package(breakeven REQUIRED)\n{lines}\n"
        )
        options = [f"-Dbreakeven_DIR={BUILD}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        return self.cmake("-B", "build", *options, **environment)

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_it_gets_openmp_and_the_flags_of_c(self):
        others = ["old.f", "older.FOR", "new.F08"]
        for name in others:
            (self.folder / name).write_text(f"      subroutine {name.split('.')[0]}\n      end\n")
        lines = f"breakeven_add_plugin(twice twice.c loop.f90 {' '.join(others)})"
        done = self.configure(lines, FC="gfortran", CFLAGS="", FFLAGS="")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        flags = {
            os.path.basename(entry["file"]): {
                word.partition("=lib")[0]  # clang's is -fopenmp=libomp
                for word in entry["command"].split()
                if word.startswith(("-O", "-f", "-m"))
            }
            for entry in json.loads((self.folder / "build/compile_commands.json").read_text())
        }
        self.assertLessEqual({"-O3", "-fopenmp", "-ffp-contract=fast"}, flags["twice.c"])
        self.assertEqual(flags, dict.fromkeys(["twice.c", "loop.f90", *others], flags["twice.c"]))
        done = self.cmake("--build", "build")
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = self.json("check", "--plugin", "build/twice.so", "--cpu-only", "--threads", 2)
        self.assertEqual([(row["workload"], row["failed"]) for row in rows], [("twice", 0)])

    def test_a_missing_compiler_is_named(self):
        done = self.configure("breakeven_add_plugin(twice twice.c loop.f90)", FC="absent-fortran")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("absent-fortran", done.stderr)

    def test_a_source_that_is_not_compiled_is_named(self):
        for name in ("loop.cuf", "loop.h"):
            (self.folder / name).touch()
        done = self.configure(
            "breakeven_add_plugin(twice twice.c loop.cuf loop.h)\n"
            "target_sources(twice PRIVATE loop.f90)"
        )
        named = [word for word in done.stderr.split() if word.startswith(("loop.", "twice."))]
        self.assertEqual(named, ["loop.cuf", "loop.f90"])


unittest.main()
