"""What a whole program's regions may do, on the stand-in for a GPU.

The programs are in tests/fixtures/programs. Comments on their directives say what to expect.
"""

import os
import re
import shutil
import unittest

from blackbox import BUILD, FAKE, ROOT, Case
from has_llvm import HAS_LLVM

PROGRAMS = ROOT / "tests/fixtures/programs"


@unittest.skipUnless(HAS_LLVM, "needs LLVM")
class Regions(Case):
    def answer(self, name, *flags, threads=2, **settings):
        """Also sets `loops` and `comments`, both by line."""
        shutil.copy(PROGRAMS / name, self.folder)
        paths = [str(BUILD / "fake_cuda"), os.environ.get("LD_LIBRARY_PATH", "")]
        environment = {
            "LD_LIBRARY_PATH": ":".join(filter(None, paths)),
            "OMP_NUM_THREADS": str(threads),
        }
        flags = ("--no-sandbox", *flags)  # which only costs time here
        answer = self.json("try", name, *flags, program=FAKE, **environment, **settings)
        self.loops = {int(loop["loop"].split(":")[1]): loop for loop in answer["loops"]}
        self.comments = {}
        for number, line in enumerate((PROGRAMS / name).read_text().splitlines(), 1):
            if directive := re.search(r"omp parallel[^/]*(?:/\* (.*) \*/)?", line):
                self.comments[number] = directive[1]
        self.assertEqual(set(self.loops), set(self.comments))
        return answer

    def assert_all_run(self, answer):
        kept = [(x["loop"], x["reason"]) for x in answer["loops"] if not x["portable"]]
        self.assertEqual(kept, [])
        self.assertTrue(all(loop["gpu_s"] for loop in answer["loops"]), answer["loops"])
        self.assertIs(answer["same_output"], True)

    def test_constructs_of_openmp(self):
        self.assert_all_run(self.answer("constructs.c"))

    def test_timers_within_a_region(self):
        self.assert_all_run(self.answer("timers.c"))

    def test_a_pointer_with_many_targets(self):
        self.assert_all_run(self.answer("targets.c"))

    @unittest.skipUnless(shutil.which("c++"), "needs a C++ compiler")
    def test_templates_lambdas_and_vectors(self):
        answer = self.answer("classes.cpp")
        self.assert_all_run(answer)
        self.assertEqual({x["function"] for x in answer["loops"]}, {"for_each", "Cloud::medians"})

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_modules_and_allocatables(self):
        self.assert_all_run(self.answer("modules.f90"))
        self.assertRegex(self.loops[53]["parallel"], r"^line 5\d$")  # the loop under `omp simd`

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_array_syntax_and_intrinsics(self):
        self.assert_all_run(self.answer("intrinsics.f90"))

    @unittest.skipUnless(shutil.which("c++"), "needs a C++ compiler")
    def test_virtual_calls_locks_and_the_standard_library(self):
        self.assert_all_run(self.answer("calls.cpp"))

    def test_all_obstacles_are_named_in_one_run(self):
        answer = self.answer("obstacles.c")
        for line, loop in self.loops.items():
            self.assertEqual(loop["portable"], not self.comments[line], loop)
            self.assertIn(self.comments[line] or "", loop["reason"] or "")
        self.assertEqual([run["kind"] for run in answer["runs"]].count("checked"), 1)
        self.assertIs(answer["same_output"], True)

    def test_rounding_passes_and_small_mistakes_do_not(self):
        self.answer("rounding.c")
        for line, loop in self.loops.items():
            is_wrong = "wrong" in (self.comments[line] or "")
            self.assertEqual("gave other results" in (loop["reason"] or ""), is_wrong, loop)
            self.assertEqual(loop["gpu_s"] is None, is_wrong, loop)

    def assert_mistakes_are_named(self):
        for line, loop in self.loops.items():
            self.assertEqual(loop["outcome"], "races" if self.comments[line] else "fine", loop)
            self.assertRegex(loop["reason"] or "", self.comments[line] or "^")

    def test_mistakes_are_named_on_one_thread_or_more(self):
        self.answer("races.c", "--cpu-only", threads=1)
        self.assert_mistakes_are_named()
        answer = self.answer("races.c")
        self.assert_mistakes_are_named()
        self.assertIs(answer["same_output"], True)
        self.assertRegex(answer["first_step"], r"^Correct the loop at races\.c:\d+")
        for loop in answer["loops"]:
            self.assertEqual(loop["resident_s"] is None, loop["outcome"] == "races", loop)

    def test_a_shared_index_is_named_and_made_private(self):
        answer = self.answer("indices.c", threads=1)  # on two, the user's own build may go wrong
        self.assert_all_run(answer)
        self.assertRegex(answer["first_step"], r"^Correct the loop at indices\.c:\d+")
        for line, loop in self.loops.items():
            self.assertEqual(loop["outcome"], "races" if self.comments[line] else "fine", loop)
            if self.comments[line]:
                index, parallel = self.comments[line].split(" ", 1)
                self.assertRegex(loop["reason"], f"^has a race on {index}: .* at indices.c:")
                self.assertEqual(loop["parallel"], parallel)

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_mistakes_are_named_in_fortran(self):
        self.answer("races.f90", "--cpu-only")
        self.assert_mistakes_are_named()

    def test_inner_loops_are_spread_only_if_independent(self):
        answer = self.answer("nests.c")
        self.assert_all_run(answer)
        # Lines that the check had printed again would have been left out, as if they were timings.
        run = [run for run in answer["runs"] if run["kind"] == "on-gpu"][-1]
        self.assertEqual((run["numbers_compared"], run["numbers_left_out"]), (23, 0))
        self.assertEqual({line: x["parallel"] for line, x in self.loops.items()}, self.comments)
        self.assertEqual(
            {line for line, loop in self.loops.items() if loop["threads_each"] > 1},
            {line for line, indices in self.comments.items() if "," in indices},
        )
        first = self.loops[min(self.loops)]  # a division, and 300 sines and products, 300 times
        self.assertEqual((first["iterations"], first["flops"]), (300, 300 * 601))
        self.assertAlmostEqual(first["bytes"], 300 * 300 * 8, delta=128)

    def test_a_nest_is_turned_inside_out_only_if_its_columns_keep_apart(self):
        self.assert_all_run(self.answer("columns.c", FAKE_CUDA="only:3"))
        self.assertEqual(
            {line for line, loop in self.loops.items() if loop["threads_each"] > 1},
            {line for line, comment in self.comments.items() if comment == "columns"},
        )


if __name__ == "__main__":
    unittest.main()
