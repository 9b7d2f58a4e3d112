"""`try` on a whole program: its forms, its runs on the stand-in for a GPU, and its answer."""

import csv
import functools
import html
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from blackbox import BUILD, FAKE, ROOT, Case
from has_llvm import HAS_LLVM

TOP_KEYS = "verdict cpu_s tuned_cpu_s gpu_s start_s speedup least_gpu_s same_output loops"
LOOP_KEYS = (
    "loop function runs share cpu_s gpu_s speedup portable reason iterations flops bytes parallel"
)

# Its loops are at lines 8 and 14. Its arguments are a file to append to, and an exit status.
SMOOTH = r"""#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 4096, STEPS = 8 };
static double total(const double *x) {
    double sum = 0;
    /* the first kernel */
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += x[i];
    return sum;
}
static void smooth(const double *x, double *y) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        y[i] = 0.5 * x[i] + y[i];
}
int main(int argc, char **argv) {
    double *x = malloc(N * sizeof *x), *y = calloc(N, sizeof *y);
    double start = omp_get_wtime(), scale = 1;
    if (getenv("READS") && scanf("%lf", &scale) != 1)
        return 9;
    for (int i = 0; i < N; i++)
        x[i] = scale * (i % 7 + 1);
    for (int step = 0; step < STEPS; step++)
        smooth(x, y);
    printf("total %.6f\ntook %.9f s\n", total(y), omp_get_wtime() - start);
    FILE *log = argc > 1 ? fopen(argv[1], "a") : NULL;
    if (log)
        fprintf(log, "%.6f\n", y[5]);
    if (argc > 2)
        fputs("no such mesh\n", stderr);
    return argc > 2 ? atoi(argv[2]) : 0;
}
"""
SERIAL = r"""#include <stdio.h>
__attribute__((noinline)) double crunch(double x) {
    for (int i = 0; i < 10000000; i++)
        x = x * 0.999 + 1;
    return x;
}
int main(int argc, char **argv) { printf("%.3f\n", crunch(argc)); }
"""
ODD = r"""#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
double x[256];
int main(int argc, char **argv) {
    int team = 0;
    if (strcmp(argv[1], "calls") == 0) {
#pragma omp parallel for
        for (int i = 0; i < 256; i++)
            x[i] = getpid() > 0;
    } else if (strcmp(argv[1], "team") == 0) {
#pragma omp parallel for reduction(max : team)
        for (int i = 0; i < 256; i++)
            x[i] = i, team = omp_get_thread_num() < 64 ? 1 : 500;
    } else {
#pragma omp parallel for num_threads(strcmp(argv[1], "alone") == 0 ? 1 : omp_get_max_threads())
        for (int i = 0; i < 256; i++)
            x[i] = 1;
    }
    if (strcmp(argv[1], "waits") == 0)
        sleep(600);
    if (strcmp(argv[1], "seeded") == 0) {
        FILE *clock = fopen("ticks", "a"); /* its second ends after the fourth run */
        fputc('.', clock);
        team = ftell(clock) > 4 ? 31 : 58;
    }
#ifdef __clang__
    if (strcmp(argv[1], "differs") == 0)
        team = 77;
    if (strcmp(argv[1], "aborts") == 0)
        abort();
#endif
    printf("%s %.1f %d\n", argv[1], x[9], team);
    if (strcmp(argv[1], "quits") == 0)
        _exit(fflush(stdout));
}
"""
# It prints only the rounding of its sum, which is the same in every run and build on two threads.
DRIFT = r"""#include <stdio.h>
enum { N = 100000 };
double cells[N];
int main(void) {
    double mass = 0;
#pragma omp parallel for reduction(+ : mass)
    for (int i = 0; i < N; i++)
        mass += cells[i] + 0.1;
    printf("drift %e\n", (mass - N / 10) / mass);
}
"""
SOURCES = {"smooth.c": SMOOTH, "serial.c": SERIAL, "odd.c": ODD, "drift.c": DRIFT}


@functools.cache
def saved(name):
    """The arguments for a case that is only about the runs. One build serves all those."""
    folder = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, folder)
    (folder / name).write_text(SOURCES[name])
    command = [BUILD / FAKE, "try", name, "--save=saved"]
    environment = {**os.environ, "CC": "gcc"}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return folder / "saved", "--no-sandbox"


class ProgramCase(Case):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.folder /= "private place"
        self.folder.mkdir()
        for name, text in SOURCES.items():
            (self.folder / name).write_text(text)
        paths = [str(BUILD / "fake_cuda"), os.environ.get("LD_LIBRARY_PATH", "")]
        self.environment = {
            "LD_LIBRARY_PATH": ":".join(filter(None, paths)),
            "TMPDIR": str(self.scratch),
            "OMP_NUM_THREADS": "2",
        }

    def attempt(self, *arguments, **options):
        return self.breakeven("try", *arguments, program=FAKE, **{**self.environment, **options})

    def answer(self, *arguments, **options):
        answer = json.loads(self.attempt("--format=json", *arguments, **options).stdout)
        self.loops = {loop["loop"]: loop for loop in answer["loops"]}
        self.fates = [(run["kind"], run["fate"]) for run in answer["runs"]]
        return answer

    def start(self, *arguments, **options):
        environment = {**os.environ, **self.environment, "READS": "1"}
        command = [BUILD / FAKE, "try", *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **options)

    def assert_no_gpu_time(self, answer):
        self.assertEqual([answer[key] for key in ("gpu_s", "speedup", "start_s")], [None] * 3)
        self.assertEqual(
            {(x["gpu_s"], x["speedup"]) for x in answer["loops"]} - {(None, None)}, set()
        )


class Refusals(ProgramCase):
    def test_each_form_refuses_the_others_flags(self):
        marked = ROOT / "examples/loops/saxpy.c"
        for arguments, words in (
            ([], "needs the program's sources"),
            (["--", "./app", "x"], "needs the program's sources"),
            (["absent.c"], "cannot read absent.c"),
            (["."], "none that --save wrote"),
            (["--build", "make"], "put the program that it makes after --"),
            (["--build", "make", "smooth.c", "--", "./app"], "name no sources"),
            (["smooth.c", "--size=5"], "--size is for one function"),
            (["smooth.c", "--set=a=5"], "--set is for one function"),
            (["smooth.c", "--sweep=size"], "--sweep is for one function"),
            (["smooth.c", "--save-plugin=a.so"], "--save-plugin is for one function"),
            (["smooth.c", "--tolerance=0"], "between 0 and 1"),
            (["smooth.c", "--tolerance=nan"], "between 0 and 1"),
            (["smooth.c", "--save=s", "--threads=2"], "give --threads to `breakeven try DIR`"),
            (["smooth.c", "--out=odd.c"], "is not a folder"),
            ([marked, "--save=s"], "--save is for a whole program"),
            ([marked, "--tolerance=1e-3"], "--tolerance is for a whole program"),
            ([marked, "--", "5"], "does not expect '5'"),
            (["smooth.c", marked], "does not expect 'smooth.c'"),
        ):
            with self.subTest(arguments):
                self.assertIn(words, self.attempt(*arguments, status=2).stderr)
        self.assertCountEqual(os.listdir(self.folder), SOURCES)

    def test_a_required_gpu_is_missed_before_any_build(self):
        done = self.breakeven("try", "smooth.c", "--require-gpu", status=3, CUDA_VISIBLE_DEVICES="")
        self.assertRegex(done.stderr, "^breakeven: a GPU is required")


@unittest.skipUnless(
    HAS_LLVM and shutil.which("gcc") and shutil.which("make"), "needs LLVM, gcc and make"
)
class Answers(ProgramCase):
    def test_both_sides(self):
        log = self.folder / "secret.log"
        log.write_text("kept\n")
        answer = self.answer(self.folder / "smooth.c", "--out=out", "--", log)
        self.assertLessEqual(set(TOP_KEYS.split()), set(answer))
        self.assertIs(answer["same_output"], True)
        self.assertAlmostEqual(answer["speedup"] * answer["gpu_s"] / answer["tuned_cpu_s"], 1, 3)
        for key, kinds in (("gpu_s", ["on-gpu"]), ("cpu_s", ["as-built"])):
            times = [run["elapsed_s"] for run in answer["runs"] if run["kind"] in kinds]
            self.assertEqual(answer[key], min(times))
        self.assertLess(
            self.fates.index(("checked", "finished")), self.fates.index(("on-gpu", "right"))
        )
        self.assertIn(("best-flags", "right"), self.fates)

        self.assertCountEqual(self.loops, ["smooth.c:8", "smooth.c:14"])
        loop = self.loops["smooth.c:14"]
        self.assertLessEqual(set(LOOP_KEYS.split()), set(loop))
        facts = [loop[key] for key in ("function", "runs", "iterations", "flops", "parallel")]
        self.assertEqual(facts, ["smooth", 8, 4096, 8192, "i"])
        self.assertAlmostEqual(loop["bytes"] / (3 * 8 * 4096), 1, 1)
        self.assertIs(loop["portable"], True)
        self.assertLessEqual({1, 8}, {x["run"] for x in loop["samples"] if x["compared"] == 4096})

        self.assertEqual(log.read_text(), "kept\n")
        self.assertEqual(os.listdir(self.scratch), [])
        self.assertEqual(json.loads((self.folder / "out/try.json").read_text()), answer)
        page = (self.folder / "out/try.html").read_text()
        self.assertRegex(page, r'(?s)viewport.*Where the time goes.*smooth.c:14.*"bar kernel"')
        self.assertLess(page.index("The whole program"), page.index("First:"))
        for private in ("secret", "private place", self.folder.parent.name):
            self.assertNotIn(private, page + json.dumps(answer))
        self.assertIn("already holds", self.attempt("smooth.c", "--out=out", status=2).stderr)

    def test_one_screen_and_a_name_that_stays_text(self):
        name = "<b>a&b.c"
        (self.folder / "smooth.c").rename(self.folder / name)
        done = self.attempt(name)
        lines = done.stdout.splitlines()
        self.assertRegex(lines[0], "^(The [CG]PU wins|It is a tie|The verdict is unknown)")
        self.assertRegex(
            done.stdout, r"(?s)CPU, at best.*a&b.c:14 +smooth +8 .*Moving data.*First: "
        )
        self.assertLessEqual(len(lines), 30)
        self.assertIn("Checking each loop", done.stderr)
        (page,) = self.folder.glob("results/*/try.html")
        self.assertIn(f"{name}:14", html.unescape(page.read_text()))
        self.assertNotIn("<b>a&", page.read_text())

    def test_closing_the_gpu_counts_with_its_start_and_not_as_host_code(self):
        answer = self.answer(*saved("smooth.c"), FAKE_CUDA="slow-close")
        self.assertGreater(answer["start_s"], 0.25)

    def spoil(self, how, outcome):
        answer = self.answer(*saved("smooth.c"), FAKE_CUDA=f"{how}:0")
        (bad,) = [loop for loop in answer["loops"] if not loop["portable"]]
        self.assertEqual((bad["outcome"], bad["gpu_s"], bad["speedup"]), (outcome, None, None))
        self.assertTrue(bad["reason"] and bad["flops"] > 0)
        checks = [fate for kind, fate in self.fates if kind == "checked"]
        self.assertEqual(checks, ["loop-failed", "finished"])
        self.assertIs(answer["same_output"], True)
        self.assertEqual({x["loops_on_gpu"] for x in answer["runs"] if x["kind"] == "on-gpu"}, {1})

    def test_a_wrong_kernel(self):
        self.spoil("wrong", "wrong")

    def test_a_faulting_kernel(self):
        self.spoil("fault", "faulted")

    def test_a_hanging_kernel(self):
        self.spoil("hang", "hung")

    def test_no_loop_on_the_gpu(self):
        answer = self.answer(*saved("odd.c"), "--", "calls")
        self.assertEqual((answer["verdict"], answer["cause"]), ("unknown", "no-loop-on-gpu"))
        self.assertIn("getpid", self.loops["odd.c:10"]["reason"])
        self.assert_no_gpu_time(answer)

    def test_a_result_that_a_wide_team_spoils_is_no_timing(self):
        answer = self.answer(*saved("odd.c"), "--", "team")
        timed = [(x["wide_teams"], x["fate"]) for x in answer["runs"] if x["kind"] == "on-gpu"]
        self.assertEqual(timed[0], (True, "differs"))
        self.assertEqual(set(timed[1:]), {(False, "right")})

    def test_a_program_that_sets_its_own_threads(self):
        self.assertEqual(self.answer(*saved("odd.c"), "--cpu-only", "--", "alone")["threads"], 1)

    def test_an_output_that_differs(self):
        answer = self.answer(*saved("odd.c"), "--", "differs")
        self.assertEqual((answer["verdict"], answer["cause"]), ("unknown", "output-differs"))
        self.assertIs(answer["same_output"], False)
        self.assertEqual(self.fates[-2:], [("on-gpu", "differs"), ("as-built", "right")])
        self.assertIn("77", answer["runs"][-2]["difference"])
        self.assert_no_gpu_time(answer)
        self.assertNotIn("LLVM", answer["tuned_with"])
        self.assertIn("LLVM's build differs on the CPU too", answer["first_step"])

    def test_a_seed_from_the_clock_is_not_put_down_to_the_compiler(self):
        for flags, verdict in (([], "unknown"), (["--cpu-only"], "no-gpu")):
            with self.subTest(flags):
                (self.folder / "ticks").unlink(missing_ok=True)
                answer = self.answer(*saved("odd.c"), *flags, "--", "seeded")
                self.assertEqual(answer["verdict"], verdict)
                self.assertEqual(self.fates[-1], ("as-built", "differs"))
                self.assertIn("fixed seed", answer["first_step"])
                self.assert_no_gpu_time(answer)

    def test_what_only_the_order_of_a_sum_moves_is_no_difference(self):
        answer = self.answer(*saved("drift.c"))
        self.assertIs(answer["same_output"], True)
        self.assertEqual({fate for kind, fate in self.fates if kind == "on-gpu"}, {"right"})

    def test_a_file_that_libomp_leaves_is_not_the_programs(self):
        answer = self.answer(saved("odd.c")[0], "--cpu-only", "--", "quits")
        self.assertIs(answer["same_output"], True)

    def test_a_program_that_fails_as_llvm_builds_it(self):
        done = self.attempt(*saved("odd.c"), "--format=csv", "--", "aborts")
        (row,) = csv.DictReader(done.stdout.splitlines())
        facts = [row[key] for key in ("verdict", "cause", "gpu_s", "least_gpu_s", "same_output")]
        self.assertEqual(facts, ["unknown", "llvm-build-fails", "", "", ""])
        self.assertIn("killed by signal 6", row["answer"])

    def test_no_gpu(self):
        """libomp warns of the setting, as it does of a /dev/shm that it cannot write to."""
        answer = self.answer(*saved("smooth.c"), "--cpu-only", KMP_BLOCKTIME="soon")
        self.assertEqual(answer["verdict"], "no-gpu")
        self.assertRegex(answer["answer"], "ESTIMATE, for the NVIDIA H200.* recorded on")
        self.assertGreater(answer["least_gpu_s"], answer["ceilings"]["start_s"])
        self.assertEqual(self.loops["smooth.c:14"]["flops"], 8192)
        self.assertIs(answer["same_output"], True)
        self.assertEqual({kind for kind, _ in self.fates} & {"checked", "on-gpu"}, set())
        self.assert_no_gpu_time(answer)

    def test_no_openmp_and_no_binutils(self):
        self.attempt("serial.c", "--save=saved")
        answer = self.answer("saved", PATH="")
        self.assertEqual((answer["verdict"], answer["cause"]), ("unknown", "no-openmp"))
        self.assertRegex(answer["first_step"], "crunch.*#pragma omp parallel for")
        self.assertEqual((answer["loops"], answer["least_gpu_s"]), ([], None))

    def test_a_saved_program_keeps_its_arguments(self):
        self.attempt("smooth.c", "--save=saved", "--", "log", "4")
        self.assertCountEqual(os.listdir(self.folder), [*SOURCES, "saved"])
        self.assertEqual((self.folder / "saved/arguments").stat().st_mode & 0o077, 0)
        (self.folder / "saved").rename(self.folder / "moved")
        (self.folder / "smooth.c").unlink()
        said = self.attempt("moved", status=2, PATH="").stderr
        self.assertRegex(said, "(?s)no such mesh.*as you build it, the program ended with status 4")
        self.assertFalse((self.folder / "results").exists())
        self.assertIs(self.answer("moved", "--", "log")["same_output"], True)
        self.assertFalse((self.folder / "log").exists())

    def test_its_own_build(self):
        (self.folder / "Makefile").write_text("app: smooth.c\n\tcc -O2 -fopenmp $< -o $@\n")
        before = os.listdir(self.folder)
        answer = self.answer("--build", "make", "--", "./app", "log")
        self.assertEqual((answer["same_output"], len(answer["loops"])), (True, 2))
        self.assertCountEqual(os.listdir(self.folder), [*before, "results"])

    def test_every_run_reads_a_pipe_that_never_ends(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with self.start(*saved("smooth.c"), "--format=json", **pipes) as process:
            process.stdin.write("2.5\n")
            process.stdin.flush()
            self.assertIs(json.loads(process.stdout.read())["same_output"], True)

    def test_an_interrupt_leaves_nothing(self):
        with self.start("odd.c", "--", "waits", stderr=subprocess.PIPE) as process:
            while not re.match("Running|$", process.stderr.readline()):
                continue
            process.send_signal(signal.SIGTERM)
        deadline = time.monotonic() + 60
        while os.listdir(self.scratch):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        self.assertCountEqual(os.listdir(self.folder), SOURCES)


unittest.main()
