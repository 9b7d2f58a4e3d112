"""Plug-ins that print, hang or end the program, in each place where they can."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from blackbox import BUILD, FAKE, Case, rows_of

PLUGIN = r"""
#include <breakeven.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
__attribute__((weak)) void print_in_fortran(void), stop_in_fortran(void);

static void hang(void) {
    fprintf(stderr, "hanging in %d\n", getpid());
    for (;;)
        pause();
}
static void hang_in_team(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
        hang();
}
static void *chatter(void *unused) {
    for (;; usleep(200))
        puts("noise");
}
#define IS(name) (strcmp(getenv("FAULT"), name) == 0)
/* Does the FAULT if this is its PLACE. */
static void reach(const char *place) {
    static int visits;
    if (strcmp(getenv("PLACE"), place) != 0 && strcmp(getenv("PLACE"), "all") != 0)
        return;
    if (IS("print") && (visits++ < 50 || strcmp(place, "unload") == 0)) {
        printf("printf in %s\n", place);
        write(1, "write\n", 6);
    }
    if (IS("chatter")) pthread_create(&(pthread_t){0}, NULL, chatter, NULL);
    if (IS("slow") && visits++ == 0) {
        puts("slow call");
        for (int i = 0; i < 10; i++)
            usleep(100000);
    }
    if (IS("hang")) hang();
    if (IS("ignore_signals")) signal(SIGTERM, SIG_IGN), signal(SIGINT, SIG_IGN), hang_in_team();
    if (IS("exit")) exit(0);
    if (IS("_exit")) _exit(0);
    if (IS("exit85")) _exit(85);
    if (IS("quick_exit")) quick_exit(0);
    if (IS("syscall")) syscall(SYS_exit_group, 0);
    if (IS("pthread_exit")) pthread_exit(NULL);
    if (IS("abort")) abort();
    if (IS("kill")) raise(SIGKILL);
    if (IS("fortran_print") && visits++ < 50) print_in_fortran();
    if (IS("fortran_stop")) stop_in_fortran();
}
__attribute__((constructor)) static void load(void) { reach("load"); }
__attribute__((destructor)) static void unload(void) { reach("unload"); }
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size;
    problem->shape = malloc(1);
    return reach("describe"), NULL;
}
static void release(BeProblem *problem) { reach("release"); }
static void generate(const BeProblem *problem, size_t buffer, void *data, uint64_t seed) {
    memset(data, 0, 4 * problem->items);
    reach("generate");
}
static const char *expect(const BeProblem *problem, void *const *buffers, void *reference) {
    return reach("expect"), NULL;
}
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return reach("verify"), *(float *)buffers[1] != 0 ? 2 : 0;
}
static const char *start(BeCall *call) { return reach("open"), NULL; }
static void end(BeCall *call) { reach("close"); }
static const char *run(const BeCall *call) {
    memcpy(call->buffers[1], call->buffers[0], 4 * call->count);
    if (call->threads == 1) reach("one thread");
    return reach(call->count > 200 ? "run" : "small"), NULL;
}
static const char *launch(const BeCall *call) { return reach("launch"), "no kernel"; }
BE_PLUGIN(registrar) {
    BeWorkload workload = {sizeof workload, "copy", .largest = 1024, .describe = describe,
        .release = release, .generate = generate, .expect = expect, .verify = verify};
    BeVariant variants[] = {
        {sizeof(BeVariant), "copy", "mine", BE_CPU, .open = start, .run = run, .close = end},
        {sizeof(BeVariant), "copy", "kernel", BE_GPU, .run = launch}};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, 2);
    reach("add");
}
"""
FORTRAN = """
subroutine print_in_fortran() bind(c)
  print *, 'from Fortran'
end subroutine
subroutine stop_in_fortran() bind(c)
  stop
end subroutine
"""
LOADED = ("--plugin", "faulty.so", "--blas", "none")
CHECK = ("check", *LOADED, "--cpu-only", "--quick")
ASK = ("ask", *LOADED, "--cpu-only")
RUN = ("run", *LOADED, "--cpu-only", "--quick")
PLACES = {
    **dict.fromkeys(["load", "add"], "while it was being loaded"),
    **{
        name: f"in the {name} function of 'copy'"
        for name in ("describe", "generate", "expect", "verify", "release")
    },
    **{name: f"in the {name} function of 'mine'" for name in ("open", "run", "close")},
    "unload": "while it was being unloaded",
}
NAMED = r"the plug-in \./faulty\.so "


class PluginFaults(Case):
    def setUp(self):
        super().setUp()
        self.compile(PLUGIN, "faulty.so", flags=["-fopenmp", "-w"])

    def start(self, *arguments, **environment):
        """In a process group of its own, as a shell would start it."""
        process = subprocess.Popen(
            [BUILD / "breakeven", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "PATH": "", **environment},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(process.kill)
        return process

    def await_hang(self, process):
        return int(next(line for line in process.stderr if "hanging in" in line).split()[-1])

    def ending(self, process, status):
        said = process.communicate(timeout=120)[1]
        self.assertEqual(process.returncode, status, said)
        return said

    def assert_rows_are_kept(self, out):
        sizes = {row["size"] for row in rows_of(self.folder / str(out) / "timings.csv")}
        self.assertEqual(sizes, {"16", "64"})

    def test_its_output_goes_to_stderr(self):
        noisy = {"PLACE": "all", "FAULT": "print", "PATH": ""}
        for command in [("list", *LOADED), CHECK, (*ASK, "--budget", "0.1s"), RUN]:
            for form in ("table", "csv", "json"):
                with self.subTest(command=command[0], form=form):
                    done = self.breakeven(*command, "--format", form, **noisy)
                    self.assertNotRegex(done.stdout, "printf in|write\n")
                    self.assertRegex(done.stdout, r"copy|^workload,|^\[")
                    self.assertRegex(done.stderr, "(?s)in load\nwrite\n.*in unload\nwrite\n")
                    if form == "json":
                        json.loads(done.stdout)
        done = self.breakeven("jobs", "condor", "Tesla T4", "--", *LOADED, **noisy)
        self.assertNotIn("printf in", done.stdout)
        self.assertIn("printf in describe", done.stderr)
        self.assertEqual(self.json(*CHECK, PLACE="load", FAULT="chatter")[0]["failed"], 0)

    def test_an_exit_is_named_in_each_place(self):
        for place, words in PLACES.items():
            with self.subTest(place=place):
                done = self.breakeven(*CHECK, status=1, PLACE=place, FAULT="exit85")
                self.assertRegex(done.stderr, rf"{NAMED}ended the program \(status 85\) {words}")

    def test_each_way_of_ending_fails_and_loses_nothing(self):
        for fault in ("exit", "_exit", "quick_exit", "syscall", "pthread_exit", "abort", "kill"):
            with self.subTest(fault=fault):
                done = self.breakeven(*RUN, "--out", fault, status=1, PLACE="run", FAULT=fault)
                self.assertRegex(done.stderr, f"{NAMED}(ended the program|crashed|was killed)")
                self.assertEqual(done.stderr.count("the plug-in"), 1)
                self.assert_rows_are_kept(fault)

    def hang_in(self, place, *arguments, program="breakeven"):
        """What it says of the hang. On a busy machine a short limit may stop an earlier call."""
        for limit in ("1s", "5s", "60s"):
            words = (*arguments, "--call-limit", limit)
            done = self.breakeven(*words, status=1, program=program, PLACE=place, FAULT="hang")
            if "hanging in" in done.stderr:
                break
        return done.stderr

    def test_a_hang_is_named_in_each_place(self):
        with ThreadPoolExecutor(len(PLACES)) as pool:
            said = {place: pool.submit(self.hang_in, place, *CHECK) for place in PLACES}
        for place, words in PLACES.items():
            with self.subTest(place=place):
                stopped = f"{NAMED}was stopped after .* {words}.*--call-limit"
                self.assertRegex(said[place].result(), stopped)

    def test_a_hang_on_the_gpus_side(self):
        said = self.hang_in("launch", "check", *LOADED, program=FAKE)
        self.assertIn("in the run function of 'kernel'", said)

    def test_a_budget_or_a_signal_ends_a_hang(self):
        ignoring, long_limit = {"PLACE": "run", "FAULT": "ignore_signals"}, ("--call-limit", "1h")
        # Only the first size is sure to be measured, and its last case has one thread.
        early = {"PLACE": "one thread", "FAULT": "ignore_signals"}
        by_budget = self.start(*RUN, "--budget=3s", "--threads=2", "--out=budget", **early)
        by_signal = {
            number: self.start(*RUN, *long_limit, "--out", number.name, **ignoring)
            for number in (signal.SIGTERM, signal.SIGINT)
        }
        for number, process in by_signal.items():
            self.await_hang(process)
            process.send_signal(number)
        for number, process in by_signal.items():
            self.assertRegex(self.ending(process, 1), f"{NAMED}was stopped.*A signal had asked")
            self.assert_rows_are_kept(number.name)
        self.assertRegex(self.ending(by_budget, 1), f"{NAMED}was stopped.*--call-limit")
        rows = rows_of(self.folder / "budget/timings.csv")
        self.assertEqual([(row["size"], row["threads"]) for row in rows], [("16", "2")])

    def test_signals_mean_what_they_do_without_a_plugin(self):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGKILL):
            with self.subTest(signal=number.name):
                process = self.start(*ASK, "--call-limit", "1h", PLACE="run", FAULT="hang")
                child = self.await_hang(process)
                process.send_signal(number)
                self.ending(process, -number)  # which waits for the child to close stderr too
                if number != signal.SIGKILL:
                    self.assertFalse(Path(f"/proc/{child}").exists())

    def test_ctrl_c_stops_a_run_resumably(self):
        process = self.start(*RUN, "--out", "out", PLACE="run", FAULT="slow")
        next(line for line in process.stderr if "slow call" in line)
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("--resume", self.ending(process, 85))

    def test_a_slow_call_within_its_limit_is_left_alone(self):
        slow = {"PLACE": "run", "FAULT": "slow"}
        self.assertEqual(self.json(*ASK, "--budget", "0.1s", **slow)["workload"], "copy")

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_fortran(self):
        (self.folder / "part.f90").write_text(FORTRAN)
        subprocess.run(["gfortran", "-c", "-fPIC", "part.f90"], cwd=self.folder, check=True)
        linked = ["-fopenmp", "-w", "-xnone", self.folder / "part.o", "-lgfortran"]
        self.compile(PLUGIN, "faulty.so", flags=linked)
        done = self.breakeven(*CHECK, "--format", "json", PLACE="all", FAULT="fortran_print")
        self.assertEqual(json.loads(done.stdout)[0]["failed"], 0)
        self.assertIn("from Fortran", done.stderr)
        done = self.breakeven(*CHECK, status=1, PLACE="run", FAULT="fortran_stop")
        self.assertRegex(done.stderr, f"{NAMED}ended the program")


unittest.main()
