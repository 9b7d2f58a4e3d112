"""How `try` builds a whole program: from sources, by its own build, from the cache, and to save.

Most cases save the program, and then run each of its builds as an ordinary program.
"""

import os
import platform
import shutil
import subprocess
import unittest
from pathlib import Path

from blackbox import BUILD, Case
from has_llvm import HAS_LLVM
from test_sandbox import state_of

BUILDING = "Building the program"
PROCESSOR = "x86-64-v3" if platform.machine() == "x86_64" else "generic"

MAIN = r"""#include <stdio.h>
long total(void);
int main(void) { printf("%ld\n", total()); }
"""
TOTAL = """#include "size.h"
long total(void) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i <= SIZE; i++)
        sum += i;
    return sum;
}
"""
PROJECT = {"main.c": MAIN, "lib/total.c": TOTAL, "lib/size.h": "#define SIZE 100\n"}
FORTRAN_MAIN = """program main
  use model
  integer :: sum = 0
  !$omp parallel do reduction(+:sum)
  do i = 1, size
    sum = sum + i
  end do
  print '(i0)', sum
end
"""
MODULES = {
    "a_main.f90": FORTRAN_MAIN,
    "b_model.f90": "module model\n use base\n integer, parameter :: size = 10 * side\nend module\n",
    "c_base.F90": "module base\n integer, parameter :: side = SIDE\nend module\n",
}


def has(*programs):
    return all(map(shutil.which, programs))


def has_fortran_mpi():
    """Debian's openmpi-bin has the compiler's wrapper, but not what it includes."""
    command = ["mpif90", "-fsyntax-only", "-ffree-form", "-xf95", "/dev/stdin"]
    return has("mpif90") and not (
        subprocess.run(command, input=b"use mpi\nend\n", capture_output=True).returncode
    )


class BuildingCase(Case):
    def setUp(self):
        super().setUp()
        self.saved, self.scratch = self.folder / "saved", self.folder / "scratch"
        self.folder /= "my [project]"
        self.scratch.mkdir()
        self.folder.mkdir()
        self.cache = Path(os.environ.get("XDG_CACHE_HOME", BUILD / "cache"))

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def shell(self, command):
        subprocess.run(command, shell=True, cwd=self.folder, check=True, capture_output=True)

    def save(self, *arguments, **options):
        """What it says. It must change nothing in the project, and leave nothing behind."""
        before = state_of(self.folder)
        options = {"XDG_CACHE_HOME": str(self.cache), "TMPDIR": str(self.scratch), **options}
        said = self.breakeven("try", "--save", self.saved, *arguments, **options).stderr
        self.assertEqual(state_of(self.folder), before)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return said

    def build(self, command, program="./app", **options):
        return self.save("--build", command, "--", program, **options)

    def assert_prints(self, expected, kernels=1):
        builds = self.saved / "builds"
        as_built = "as-built" if (builds / "as-built").exists() else f"as-built-{PROCESSOR}"
        environment = {"OMP_NUM_THREADS": "2", "LD_LIBRARY_PATH": str(builds / "spare")}
        for name in as_built, f"best-flags-{PROCESSOR}", f"offload-{PROCESSOR}":
            printed = subprocess.check_output([builds / name], env=environment, text=True)
            self.assertEqual(printed, f"{expected}\n", name)
        self.assertEqual(len(list(builds.glob("kernel-*-0.ptx"))), kernels)


@unittest.skipUnless(HAS_LLVM, "needs LLVM")
class Sources(BuildingCase):
    def test_old_c_with_flags_that_clang_lacks(self):
        self.write(PROJECT | {"main.c": 'int n;\nmain() { printf("%s %d\\n", WHO, total()); }\n'})
        self.write({"twin.c": "int n;\n"})
        flags = """-std=gnu99 -fcommon -fipa-pta -MD '-DWHO="a $b"'"""
        self.save("main.c", "twin.c", "lib/total.c", "lib/size.h", CFLAGS=flags)
        self.assert_prints("a $b 5050")

    def test_all_builds_print_one_date_and_compiler_and_no_folder_names_them(self):
        banner = """#include <stdio.h>
            int main(void) { printf("%s %s %d\\n", __TIME__, __VERSION__, _OPENMP); }"""
        self.write(PROJECT | {"solver.c": banner})
        self.save("lib/total.c", "solver.c")
        builds = self.saved / "builds"
        self.assert_prints(subprocess.check_output([builds / "as-built"], text=True).strip())
        self.assertIn("name: solver\n", (builds / "program.txt").read_text())

    def test_fortran_in_any_order_beside_old_modules(self):
        if not has("gfortran"):
            self.skipTest("needs gfortran")
        self.write(MODULES)
        self.shell("gfortran -DSIDE=1 -c c_base.F90 b_model.f90")
        self.save(*MODULES, FFLAGS="-DSIDE=10 -ffree-line-length-none -ffixed-line-length-132")
        self.assert_prints(5050)
        said = self.save("a_main.f90", status=1)
        self.assertIn("a_main.f90 uses the module model, which another compiler made", said)

    def test_three_languages(self):
        if not has("gfortran", "c++"):
            self.skipTest("needs gfortran and a C++ compiler")
        first = """#include <vector>
            extern "C" long total(void);
            extern "C" long total_() { return std::vector<long>(2, total()).at(1); }"""
        main = "      integer*8 total\n      print '(i0,1x,i0)', total(), kind(1.0)\n      end\n"
        self.write(PROJECT | {"glue.cpp": first, "main.f": main})
        self.save("main.f", "glue.cpp", "lib/total.c", FFLAGS="-fdefault-real-8")
        self.assert_prints("5050 8")

    def test_mpi_in_fortran(self):
        if not has_fortran_mpi():
            self.skipTest("needs MPI, with its Fortran module")
        main = "use mpi\ncall mpi_get_version(i, j, k)\nprint '(l1)', i == mpi_version\nend\n"
        self.write({"a.f90": main})
        self.assertIn("For MPI, set FC=mpif90", self.save("a.f90", status=2))
        self.write({"b.f90": "subroutine unused\ninclude 'mpif.h'\nend\n"})
        self.save("a.f90", "b.f90", FC="mpif90")
        self.assert_prints("T", kernels=0)

    def test_mistakes(self):
        self.write(PROJECT | {"bad.c": "int main(", "input.txt": "1"})
        (self.folder / "wide.c").write_text(MAIN, encoding="utf-16")
        for sources, settings, message in [
            (["main.c", "bad.c"], {}, r"(?s)bad\.c:1.*bad\.c does not compile"),
            (["main.c"], {}, "(?s)total.*does not link"),
            (["main.c", "absent.c"], {}, r"absent\.c"),
            (["main.c", "input.txt"], {}, r"input\.txt"),
            (["main.c", "wide.c"], {}, "UTF-16"),
            (["main.c"], {"CC": "no-such-cc"}, "cannot start no-such-cc.* CC"),
        ]:
            self.assertRegex(self.save(*sources, status=2, **settings), message)
        self.assertFalse(self.saved.exists())


@unittest.skipUnless(HAS_LLVM and has("make"), "needs LLVM and make")
class OwnBuilds(BuildingCase):
    def test_a_built_tree_with_a_static_library_and_files_without_sources(self):
        makefile = """CFLAGS = -fopenmp
app: main.o lib/libtotal.a given.o
\t$(CC) -fopenmp main.o given.o -Llib -ltotal -L. -lgiven -o $@.new && mv $@.new $@
lib/libtotal.a: lib/total.o lib/unused.o
\t$(AR) r $@ $?
"""
        self.write(PROJECT | {"Makefile": makefile, "lib/unused.c": MAIN, "x.c": "int given;"})
        self.shell("cc -c x.c -o given.o && ar r libgiven.a given.o && make")
        said = self.build("make")
        self.assert_prints(5050)
        self.assertRegex(said, r"(?s)not compile given\.o.*not compile libgiven\.a")
        self.assertNotIn("total", said)

    def test_a_script_with_its_own_shared_library_and_files_that_it_deletes(self):
        script = f"""mkdir out && cd out && cp ../main.c made.c
            echo '-fopenmp -DSECRET=pw' >flags
            {"ccache" if has("ccache") else ""} cc @flags -fPIC -c ../lib/total.c
            {shutil.which("cc")} -fopenmp -shared total.o -o libtotal.so.1
            ln -s libtotal.so.1 libtotal.so
            cc made.c -L. -ltotal -Wl,-rpath,"$PWD" -o ../app && rm made.c flags"""
        self.write(PROJECT | {"build.sh": script})
        self.build("sh -e build.sh", TOKEN="hunter2")
        self.assert_prints(5050)
        for file in filter(os.path.isfile, self.saved.rglob("*")):
            self.assertNotRegex(file.read_bytes(), b"hunter2|SECRET=pw", file)

    def test_a_source_that_the_build_preprocesses_into_another(self):
        script = """mkdir out && cc -O2 -fopenmp -E main.c > out/main.2.c
            cd out && cc -O2 -fopenmp -E ../lib/total.c > total.2.c
            cc -O2 -fopenmp main.2.c total.2.c -o ../app"""
        with_header = {"main.c": "#include <stdlib.h>\n" + MAIN}  # which differs between compilers
        directive = "#pragma omp parallel for reduction(+ : sum)"
        in_macro = {
            "lib/total.c": f"#define SHARE {directive}\n" + TOTAL.replace(directive, "SHARE")
        }
        self.write(PROJECT | with_header | in_macro | {"build.sh": script})
        self.build("sh -e build.sh")
        self.assert_prints(5050)

    def test_a_ready_made_shared_library_goes_with_the_program(self):
        self.write({"main.c": MAIN, "total.c": "long total(void) { return 7; }"})
        self.shell("cc -shared -fPIC total.c -o libtotal.so")
        self.build("cc -fopenmp main.c -L. -ltotal '-Wl,-rpath,$ORIGIN' -o app")
        (self.folder / "libtotal.so").unlink()
        self.breakeven("try", self.saved, "--cpu-only")
        (self.saved / "builds/spare/libtotal.so").unlink()
        self.assertIn("needs libtotal.so", self.breakeven("try", self.saved, status=1).stderr)

    def test_cmake_with_ninja_and_fortran(self):
        if not has("cmake", "ninja", "gfortran"):
            self.skipTest("needs Ninja and gfortran")
        lists = """cmake_minimum_required(VERSION 3.18)
            project(app Fortran)
            add_compile_options(-fopenmp)
            add_link_options(-fopenmp)
            add_library(model b_model.f90 c_base.F90)
            target_compile_definitions(model PRIVATE SIDE=10)
            add_executable(app a_main.f90)
            target_link_libraries(app model)"""
        self.folder = self.folder.rename(self.folder.with_name("project"))
        self.write(MODULES | {"CMakeLists.txt": lists})
        self.shell("cmake -G Ninja -B out && ninja -C out")
        self.build("ninja -C out", "out/app")
        self.assert_prints(5050)

    def test_mistakes(self):
        self.write(PROJECT)
        line = "cc main.c lib/total.c -o app"
        self.assertRegex(self.build(line, status=2), r"lib/total\.c has OpenMP.* without -fopenmp")
        self.assertRegex(self.build(line, "./other", status=2), r"not link \./other.*links app\.")
        self.assertIn("only after it had made ./app", self.build(f"{line} -fopenmp; false"))
        self.assertRegex(self.build("echo why; false", status=2), "(?m)^why\n.*failed")


@unittest.skipUnless(HAS_LLVM, "needs LLVM")
class Keeping(BuildingCase):
    def test_it_is_built_again_when_anything_that_it_read_or_looked_for_changes(self):
        self.write({"main.c": MAIN, "total.c": TOTAL, "last/size.h": "#define SIZE 100\n"})
        line = "cc -fopenmp -Ifirst -Ilast $EXTRA *.c -o app"
        self.assertIn(BUILDING, self.build(line))
        self.assertNotIn(BUILDING, self.build(line, OLDPWD="/", SHLVL="7"))
        self.assert_prints(5050)
        for name, size, total in ("last/size.h", 200, 20100), ("first/size.h", 10, 55):
            self.write({name: f"#define SIZE {size}\n"})
            self.build(line)
            self.assert_prints(total)
        self.build(line, status=2, EXTRA="-lnothing")
        self.write({"second_main.c": MAIN})
        self.build(line, status=2)

    def test_its_own_answers_are_no_reason_to_build_again(self):
        self.write(PROJECT)
        words = ["--build", "cc -fopenmp *.c lib/*.c -o app", "--cpu-only", "--", "./app"]
        self.assertIn(BUILDING, self.breakeven("try", *words, XDG_CACHE_HOME=self.cache).stderr)
        self.assertNotIn(BUILDING, self.breakeven("try", *words, XDG_CACHE_HOME=self.cache).stderr)

    def test_the_cache_drops_what_was_used_longest_ago(self):
        engines, self.cache = self.cache / "breakeven/try/engines", self.saved.with_name("cache")
        if engines.exists():  # which take seconds to build
            shutil.copytree(engines, self.cache / "breakeven/try/engines")
        shelf = self.cache / "breakeven/try/programs"
        for age in range(40):
            (shelf / f"old-{age}").mkdir(parents=True)
            os.utime(shelf / f"old-{age}", (1e9 - age, 1e9 - age))
        self.write(PROJECT)
        self.save("main.c", "lib/total.c")
        self.assertEqual({p.name for p in shelf.glob("old-*")}, {f"old-{n}" for n in range(31)})

    def test_saving_overwrites_nothing_but_its_own_builds(self):
        self.write(PROJECT)
        (self.saved / "builds").mkdir(parents=True)
        self.assertIn("holds other files", self.save("main.c", "lib/total.c", status=2))
        (self.saved / "builds").rmdir()
        self.save("main.c", "lib/total.c")
        (self.saved / "input").write_text("mine")
        self.save("main.c", "lib/total.c")
        self.assertEqual((self.saved / "input").read_text(), "mine")
        self.assert_prints(5050)

    def test_a_saved_program_needs_neither_this_processor_nor_any_tool(self):
        self.write(PROJECT)
        self.save("main.c", "lib/total.c", CFLAGS="-march=native")
        self.assertFalse((self.saved / "builds/as-built").exists())
        moved = self.saved.rename(self.folder / "moved")
        shutil.rmtree(self.folder / "lib")
        for file in (moved / "builds").glob("*-*"):
            file.chmod(0o644)
        nowhere = {"PATH": "/nowhere", "BREAKEVEN_LLVM": "/nowhere", "OMP_NUM_THREADS": "2"}
        loops = self.json("try", "moved", "--cpu-only", **nowhere)["loops"]
        self.assertRegex(loops[0]["loop"], r"^lib/total\.c:[45]$")

        description = moved / "builds/program.txt"
        description.write_text(description.read_text().replace("format: 1", "format: 99"))
        self.assertIn("newer breakeven", self.breakeven("try", "moved", status=2).stderr)


class WithoutLlvm(BuildingCase):
    def test_it_says_what_to_install(self):
        self.write({"a.c": MAIN, "a.f90": "end\n"})
        said = self.save("a.c", status=1, BREAKEVEN_LLVM=str(self.scratch))
        self.assertRegex(
            said, r"(?s)needs LLVM 19.*make -C \S+ llvm.*conda-forge clang libclang13 llvmdev"
        )
        self.assertNotIn("flang", said)
        self.assertIn("flang", self.save("a.f90", status=1, BREAKEVEN_LLVM=str(self.scratch)))


if __name__ == "__main__":
    unittest.main()
