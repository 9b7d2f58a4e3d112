"""`watch` sees a program's regions, and counts its threads and children once."""

import os
import shutil
import subprocess
import unittest

from blackbox import rows_of, skip
from watch_case import OPENBLAS, PRELUDE, WatchCase, can_build, counts, site_named

if not OPENBLAS:
    skip("needs OpenBLAS")

REGIONS = """#include <stdio.h>
#include <stdlib.h>
enum { N = 1 << 20 };
static double b[N];
int main(void) {
    double *a = malloc(N * 8), sum = 0, v0 = 1, v1 = 2, v2 = 3, v3 = 4, v4 = 5, v5 = 6, v6 = 7;
    for (int i = 0; i < N; i++) a[i] = i % 7;
    for (int step = 0; step < 9; step++) {
#pragma omp parallel for num_threads(3)
        for (int i = 0; i < N; i++) b[i] = a[i] + v0 + v1 + v2 + v3 + v4 + v5 + v6;
#pragma omp parallel for schedule(dynamic, 999) num_threads(2)
        for (int i = 0; i < N / 2; i++) a[i] = b[i] / 9;
        for (int i = 0; i < N / 4; i++) sum += a[i];
        v0++, v1++, v2++, v3++, v4++, v5++, v6++;
    }
    printf("%a\\n", sum);
}
"""

CROWD = """
#include <pthread.h>
#include <sys/wait.h>
static void *work(void *unused) { for (int i = 0; i < 40; i++) product(150, 150, 150); }
int main(void) {
    pthread_t threads[3];
    product(9, 9, 9);
    if (fork() == 0) work(0), _exit(0);
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    wait(0);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 30; i++) product(100, 100, 100);
}
"""

JUMPS = """
#include <setjmp.h>
static jmp_buf back;
static int jump(const void *, const void *) { longjmp(back, 1); }
static int raise(const void *, const void *) { throw 7; }
int main(void) {
    if (!setjmp(back)) qsort(A, 2, 8, jump);
    product(1, 2, 3);
    try { qsort(A, 2, 8, raise); } catch (int) { product(4, 5, 6); }
}
"""

# It computes for a set CPU time, however busy the machine is.
DAWDLE = """
#include <pthread.h>
#include <time.h>
__attribute__((noinline)) void *dawdle(void *unused) {
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
        for (volatile int i = 0; i < 1000000; i++);
    return 0;
}
"""

# A call of qsort that lasts until all the region's callers are in it, and a while longer.
MEETING = """
#include <pthread.h>
static pthread_barrier_t all;
static int meet(const void *a, const void *b) { return pthread_barrier_wait(&all), usleep(300000); }
int main(void) {
    pthread_barrier_init(&all, 0, CALLERS);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < CALLERS; i++) qsort(A + 2 * i, 2, 8, meet);
}
"""

HAS_PERF = os.path.exists("/proc/sys/kernel/perf_event_paranoid")
MPIRUN = ["env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
MPIRUN += ["mpirun", "--oversubscribe", "-n", "3"]


class Programs(WatchCase):
    def regions(self, compiler):
        program = self.build(REGIONS, "-fopenmp", compiler=compiler)
        answer = self.watch(program)
        self.assertEqual(self.done.stdout, subprocess.check_output(program, text=True))
        self.assertEqual(counts(answer, "region"), {"program.c:9": 9, "program.c:11": 9})
        self.assertEqual(
            [site_named(answer, f"program.c:{line}")["threads"] for line in (9, 11)], [3, 2]
        )
        self.assertIsNone(site_named(answer, "program.c:9")["gpu_s"])
        self.assertLessEqual(answer["program_speedup"], 1)
        self.assertEqual(site_named(answer, "program.c:9")["package"], "your own code")

    def test_regions(self):
        self.regions("cc")
        self.assertEqual(rows_of(self.out / "program.csv")[0]["sources"], "program.c")
        unnamed = self.watch(self.build(REGIONS, "-fopenmp", "-s"))
        self.assertEqual([name[:10] for name in counts(unnamed, "region")], ["program+0x"] * 2)

    @unittest.skipUnless(can_build("clang", "-fopenmp"), "needs clang with its OpenMP runtime")
    def test_regions_of_clang(self):
        self.regions("clang")

    def test_threads_forks_and_children_count_once(self):
        program = self.with_blas(CROWD, "-fopenmp")
        answer = self.watch(
            "sh", "-c", f"{program}; {program} & {program}; wait", OPENBLAS_NUM_THREADS="1"
        )
        products = {name: calls for name, calls in counts(answer).items() if "dgemm" in name}
        self.assertEqual(
            products, {"dgemm 9x9x9": 3, "dgemm 150x150x150": 480, "dgemm 100x100x100": 90}
        )
        self.assertEqual(sum(counts(answer, "region").values()), 3)

    @unittest.skipUnless(shutil.which("mpirun"), "needs mpirun")
    def test_mpirun(self):
        program = self.with_blas("int main(void) { product(8, 8, 8); }")
        if subprocess.run([*MPIRUN, program], capture_output=True, check=False).returncode:
            self.skipTest("mpirun does not work here")
        answer = self.watch(*MPIRUN, program)
        self.assertEqual(counts(answer)["dgemm 8x8x8"], 3)

    @unittest.skipUnless(shutil.which("c++"), "needs a C++ compiler")
    def test_jumps_and_exceptions_get_through(self):
        source = PRELUDE.replace("void cblas", 'extern "C" void cblas') + JUMPS
        program = self.build(source, f"-l:{OPENBLAS}", "-O0", name="jumps.cpp", compiler="c++")
        self.assertLessEqual({"dgemm 1x2x3", "dgemm 4x5x6"}, set(counts(self.watch(program))))

    def test_a_call_that_is_jumped_out_of_gets_no_time(self):
        source = """#include <setjmp.h>
            static jmp_buf back;
            static int jump(const void *a, const void *b) { longjmp(back, 1); }
            int main(void) { if (!setjmp(back)) qsort(A, 2, 8, jump); usleep(200000); }"""
        site = site_named(self.watch(self.with_blas(source)), "qsort")
        self.assertEqual((site["calls"], site["cpu_s"]), (1, 0))

    def share_of_callers(self, callers):
        program = self.with_blas(MEETING, "-fopenmp", f"-DCALLERS={callers}")
        site = site_named(self.watch(program), "qsort")
        return site["cpu_s"] / site["summed_s"]

    def test_a_call_by_one_thread_of_a_region_has_all_its_time(self):
        self.assertAlmostEqual(self.share_of_callers(1), 1, places=2)

    def test_calls_that_each_thread_makes_share_its_time(self):
        self.assertAlmostEqual(self.share_of_callers(4), 1 / 4, places=2)

    def test_routines_of_two_types_are_named(self):
        source = """int main(void) {
            int n = 9, one = 1; idamax_(&n, A, &one); dznrm2_(&n, A, &one); }"""
        self.assertEqual(counts(self.watch(self.with_blas(source))), {"idamax": 1, "dznrm2": 1})

    def sampled(self, *words):
        answer = self.watch(*words, OPENBLAS_NUM_THREADS="1")
        if "does not allow sampling" in self.said():
            self.skipTest("sampling is not allowed")
        return answer

    @unittest.skipUnless(HAS_PERF, "needs sampling")
    def test_a_thread_that_computes_beside_the_calls_is_seen(self):
        source = """static int compare(const void *a, const void *b) { pthread_t thread; %s; }
            int main(void) { qsort(A, 2, 8, compare); }"""
        beside = "pthread_create(&thread, 0, dawdle, 0), pthread_join(thread, 0)"
        for work, is_beside in [(beside, True), ("dawdle(0)", False)]:
            self.sampled(self.with_blas(DAWDLE + source % work, "-pthread"))
            (program,) = rows_of(self.out / "program.csv")
            self.assertEqual(float(program["beside_s"]) > 0, is_beside)

    @unittest.skipUnless(HAS_PERF, "needs sampling")
    def test_a_child_that_cannot_be_seen_is_named(self):
        program = self.with_blas(DAWDLE + "int main(void) { product(8, 8, 8), dawdle(0); }")
        self.assertEqual(self.sampled("sh", "-c", f"{program}; true")["warning"], "")
        answer = self.sampled("sh", "-c", f"env -u LD_AUDIT {program}; true")
        if answer["wall_s"] > 3:
            self.skipTest("the machine is too busy for the child to have much of the time")
        self.assertIn("child process that could not be seen", answer["warning"])

    @unittest.skipUnless(can_build("cc", "-static"), "needs a static C library")
    def test_what_cannot_be_seen_is_said_and_gains_nothing(self):
        answer = self.watch(self.build("int main(void) {}", "-static"))
        self.assertRegex(answer["warning"], "Nothing could be seen.*statically")
        self.assertEqual(answer["program_speedup"], 1)

    def test_a_program_with_no_calls_and_one_that_is_missing(self):
        self.assertIn("No library call", self.watch("true")["warning"])
        self.assertIn(
            "cannot run nothing", self.breakeven(*self.command("nothing")[1:], status=127).stderr
        )

    @unittest.skipUnless(os.geteuid() == 0, "needs root, to give a program away")
    def test_setuid(self):
        program = self.build("int main(void) { return geteuid() == 0; }")
        os.chown(program, 65534, 65534)
        program.chmod(0o4755)
        if subprocess.call(program):
            self.skipTest("this file system ignores setuid")
        self.assertIn("setuid", self.watch(program)["warning"])

    @unittest.skipUnless(HAS_PERF, "needs sampling")
    def test_the_rest_is_named_by_samples(self):
        answer = self.sampled(self.with_blas(DAWDLE + "int main(void) { dawdle(0); }"))
        if answer["wall_s"] > 15:
            self.skipTest("the machine is too busy for the function to be worth naming")
        others = [site for site in answer["sites"] if site["kind"] == "other"]
        self.assertIn("dawdle", [site["name"] for site in others])
        self.assertLessEqual(sum(site["cpu_s"] for site in others), answer["unexplained_s"] * 1.001)


if __name__ == "__main__":
    unittest.main()
