"""`watch` leaves a program as it is, sees its regions, and counts its threads and children once."""

import csv
import os
import shutil
import signal
import subprocess
import time
import unittest

from blackbox import skip
from watch_case import OPENBLAS, PRELUDE, WatchCase, counts, site_named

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

STUCK = """
static int stay(const void *a, const void *b) { puts("in"), fflush(0); for (;;) pause(); }
int main(void) { product(5, 6, 7), qsort(A, 2, 8, stay); }
"""

BESIDE = """
#include <pthread.h>
static volatile int done;
static void *spin(void *unused) { while (!done); }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, spin, 0);
    for (int i = 0; i < 20; i++) product(1000, 1000, 1000);
    done = 1;
    pthread_join(thread, 0);
}
"""

COUNTING = """
#include <signal.h>
static volatile int caught;
static void count(int signal) { caught++; }
int main(void) {
    signal(SIGINT, count), puts("in"), fflush(0);
    while (!caught) usleep(1000);
    return usleep(500000), caught;
}
"""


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
        self.assertIn("`breakeven try`", self.said())

    def test_regions(self):
        self.regions("cc")
        unnamed = self.watch(self.build(REGIONS, "-fopenmp", "-s"))
        self.assertEqual([name[:10] for name in counts(unnamed, "region")], ["program+0x"] * 2)

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_regions_of_clang(self):
        self.regions("clang")

    def test_threads_forks_and_children_count_once(self):
        program = self.with_blas(CROWD, "-fopenmp")
        answer = self.watch(
            "sh", "-c", f"{program}; {program} & {program}; wait", OPENBLAS_NUM_THREADS="1"
        )
        self.assertEqual(
            counts(answer), {"dgemm 9x9x9": 3, "dgemm 150x150x150": 480, "dgemm 100x100x100": 90}
        )
        self.assertEqual(sum(counts(answer, "region").values()), 3)
        self.assertIn("Calls overlapped", self.said())

    @unittest.skipUnless(shutil.which("mpirun"), "needs mpirun")
    def test_mpirun(self):
        program = self.with_blas("int main(void) { product(8, 8, 8); }")
        allowed = {f"OMPI_ALLOW_RUN_AS_ROOT{end}": "1" for end in ("", "_CONFIRM")}
        answer = self.watch("mpirun", "--oversubscribe", "-n", "3", program, **allowed)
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

    def test_a_call_by_one_thread_of_a_region_has_all_its_time(self):
        source = """int main(void) {
            _Pragma("omp parallel num_threads(2)") _Pragma("omp master")
            for (int i = 0; i < 9; i++) product(1000, 1000, 1000); }"""
        answer = self.watch(self.with_blas(source, "-fopenmp"), OPENBLAS_NUM_THREADS="1")
        site = site_named(answer, "dgemm")
        self.assertAlmostEqual(site["cpu_s"] / site["summed_s"], 1, places=2)

    def test_calls_that_each_thread_makes_share_its_time(self):
        source = """int main(void) {
            _Pragma("omp parallel num_threads(4)")
            for (int i = 0; i < 9; i++) { product(500, 500, 500); usleep(20000); } }"""
        answer = self.watch(self.with_blas(source, "-fopenmp"), OPENBLAS_NUM_THREADS="1")
        site = site_named(answer, "dgemm")
        self.assertAlmostEqual(site["cpu_s"] / site["summed_s"], 1 / 4, places=2)

    def test_routines_of_two_types_are_named(self):
        source = """int main(void) {
            int n = 9, one = 1; idamax_(&n, A, &one); dznrm2_(&n, A, &one); }"""
        self.assertEqual(counts(self.watch(self.with_blas(source))), {"idamax": 1, "dznrm2": 1})

    def sampled(self, *words):
        answer = self.watch(*words, OPENBLAS_NUM_THREADS="1")
        if "does not allow sampling" in self.said():
            self.skipTest("sampling is not allowed")
        return answer

    def test_a_thread_that_computes_beside_the_calls_is_seen(self):
        def beside_share(source):
            answer = self.sampled(self.with_blas(source))
            with (self.out / "program.csv").open() as file:
                return float(next(csv.DictReader(file))["beside_s"]) / answer["wall_s"]

        self.assertGreater(beside_share(BESIDE), 0.1)
        self.assertLess(beside_share(BESIDE.replace("while (!done)", "")), 0.05)

    def test_a_child_that_cannot_be_seen_is_named(self):
        program = self.with_blas(BESIDE)
        self.assertEqual(self.sampled("sh", "-c", f"{program}; true")["warning"], "")
        answer = self.sampled("sh", "-c", f"{program}; env -i {program}; true")
        self.assertIn("child process that could not be seen", answer["warning"])

    def test_a_signal_comes_once_however_it_is_sent(self):
        program = self.with_blas(COUNTING)
        for send in (os.kill, os.killpg, os.killpg, os.killpg):
            with subprocess.Popen(
                self.command(program),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as process:
                process.stdout.readline()
                send(process.pid, signal.SIGINT)
                self.assertEqual(process.wait(), 1)

    def test_the_status_outlives_a_reader(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(subprocess.call(self.command("sh", "-c", "exit 3"), stderr=writer), 3)

    def test_input_output_status_and_surroundings_are_its_own(self):
        script = "cat; echo said >&2; ls /proc/$$/fd;"
        script += "grep -E 'Sig(Blk|Ign)|Cpus_allowed:' /proc/self/status; exit 42"
        options = {
            "input": "fed\n",
            "text": True,
            "capture_output": True,
            "env": {**os.environ, "OMP_PROC_BIND": "true"},
        }
        alone = subprocess.run(["sh", "-c", script], check=False, **options)
        watched = subprocess.run(
            self.command("sh", "-c", script, flags=["--format=json"]), check=False, **options
        )
        self.assertEqual((watched.returncode, watched.stdout), (42, alone.stdout))
        self.assertTrue(watched.stderr.startswith("said\n"))
        self.assertEqual(self.answer()["ending"], "ended with status 42")

    def start_stuck(self):
        process = subprocess.Popen(
            self.command(self.with_blas(STUCK)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.addCleanup(process.stdout.close)
        self.assertEqual(process.stdout.readline(), b"in\n")
        return process

    def test_a_signal_reaches_it_and_what_was_seen_stays(self):
        process = self.start_stuck()
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(counts(self.answer()), {"dgemm 5x6x7": 1, "qsort 2": 1})
        crash = self.with_blas("int main(void) { product(5, 6, 7), *(volatile int *)0 = 1; }")
        self.assertEqual(counts(self.watch(crash, status=-signal.SIGSEGV)), {"dgemm 5x6x7": 1})

    def test_killing_watch_too_leaves_a_recording(self):
        process = self.start_stuck()
        while not (self.out / "sites.csv").exists() and process.poll() is None:
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        answer = self.json("watch", self.out)
        self.assertEqual(
            (counts(answer)["dgemm 5x6x7"], answer["ending"]), (1, "was still running")
        )

    def test_what_cannot_be_seen_is_said_and_gains_nothing(self):
        answer = self.watch(self.build("int main(void) {}", "-static"))
        self.assertRegex(answer["warning"], "Nothing could be seen.*statically")
        self.assertEqual(answer["program_speedup"], 1)
        self.assertIn("No library call", self.watch("true")["warning"])
        self.assertIn(
            "cannot run nothing", self.breakeven(*self.command("nothing")[1:], status=127).stderr
        )

    @unittest.skipUnless(os.geteuid() == 0, "needs root, to give a program away")
    def test_setuid(self):
        program = self.build("int main(void) { return geteuid() == 0; }")
        os.chown(program, 65534, 65534)
        program.chmod(0o4755)
        self.assertIn("setuid", self.watch(program)["warning"])

    @unittest.skipUnless(os.path.exists("/proc/sys/kernel/perf_event_paranoid"), "needs sampling")
    def test_the_rest_is_named_by_samples(self):
        source = """__attribute__((noinline)) void dawdle(void) {
                for (volatile int i = 0; i < 2e8; i++); }
            int main(void) { for (int i = 0; i < 9; i++) product(500, 500, 500); dawdle(); }"""
        answer = self.watch(self.with_blas(source))
        if "does not allow sampling" in self.said():
            self.skipTest("sampling is not allowed")
        others = [site for site in answer["sites"] if site["kind"] == "other"]
        self.assertEqual(others[0]["name"], "dawdle")
        self.assertLessEqual(sum(site["cpu_s"] for site in others), answer["unexplained_s"] * 1.001)


if __name__ == "__main__":
    unittest.main()
