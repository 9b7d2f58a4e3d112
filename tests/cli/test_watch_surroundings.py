"""A program under `watch` runs once, with the folder, streams, signals and limits of its own."""

import os
import shutil
import signal
import subprocess
import time
import unittest

from blackbox import BUILD, RECORDED, rows_of
from watch_case import WatchCase, counts

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdio", "stdlib", "unistd"))
STUCK = """
static int order(const void *a, const void *b) { return 0; }
static int stay(const void *a, const void *b) { printf("%d\\n", getpid()), fflush(0); END; }
int main(void) { char keys[3]; qsort(keys, 3, 1, order), qsort(keys, 2, 1, stay); }
"""
COUNTING = """
static volatile int caught;
static void count(int signal) { caught++; }
int main(int n, char **words) {
    signal(atoi(words[1]), count), printf("%d\\n", getpid()), fflush(0);
    while (!caught) usleep(1000);
    return usleep(300000), caught;
}
"""
LIST_AFTER_DRAFT = """for i in $(seq 600); do
    test -e %s/*/sites.csv && exec ls -A; sleep 0.1
done; exit 1"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.02)


def state_of(process):
    try:
        with open(f"/proc/{process}/stat", encoding="utf-8") as file:
            return file.read().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


class Folder(WatchCase):
    def shell(self, script, *flags, status=0):
        """In the folder `work`, and with no --out unless the flags have one."""
        self.work = self.folder / "work"
        self.work.mkdir(exist_ok=True)
        own = [BUILD / "breakeven", "watch", "--budget=1ms", "--machine", RECORDED, *flags]
        self.done = subprocess.run(
            [*own, "--", "sh", "-c", script],
            cwd=self.work,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(self.done.returncode, status, self.done.stderr)

    def assert_one_recording(self, root, pattern):
        (page,) = root.glob(f"{pattern}/watch.html")
        self.assertEqual(rows_of(page.with_name("program.csv"))[0]["command"], "sh")
        self.assertIn(page.parent.name, self.done.stderr)

    def test_nothing_appears_while_it_runs(self):
        self.shell(LIST_AFTER_DRAFT % self.cache, "--out=out")
        self.assertEqual((self.done.stdout, os.listdir(self.cache)), ("", []))
        self.assert_one_recording(self.work, "out")

    def test_not_even_if_the_cache_is_in_its_folder(self):
        home = f"{self.folder}/work"
        os.environ |= {"HOME": home, "XDG_CACHE_HOME": f"{home}/cache", "TMPDIR": str(self.cache)}
        self.shell(LIST_AFTER_DRAFT % self.cache)
        self.assertEqual(self.done.stdout, "")

    def test_it_runs_once_and_may_make_or_remove_results(self):
        for script in ("ls -A; mkdir results", "rm -r results", "mv results old"):
            self.shell(f"{script} && echo ran >>../log")
            self.assertEqual(self.done.stdout, "")
            self.assert_one_recording(self.work, "results/*")
        self.assertEqual((self.folder / "log").read_text(), "ran\n" * 3)

    def test_it_may_rename_its_folder(self):
        self.shell("mv ../work ../moved")
        self.assertFalse(self.work.exists())
        self.assert_one_recording(self.folder, "moved/results/*")

    def test_it_may_remove_its_folder(self):
        self.shell("rmdir ../work; exit 3", status=3)
        self.assert_one_recording(self.cache, "*")

    def test_results_may_be_a_file(self):
        self.shell("echo mine >results")
        self.assertEqual((self.work / "results").read_text(), "mine\n")
        self.assert_one_recording(self.cache, "*")

    def test_its_own_files_in_the_output_folder_stay(self):
        for name in ("program.csv", "sites.csv", "watch.json", "watch.html", "measured"):
            self.shell(f"mkdir out; echo mine >out/{name}", "--out=out")
            self.assertEqual(os.listdir(self.work / "out"), [name])
            self.assertEqual((self.work / "out" / name).read_text(), "mine\n")
            self.assert_one_recording(self.work, "results/*")
            shutil.rmtree(self.work)

    def test_it_may_share_the_output_folder(self):
        self.shell("mkdir out; echo mine >out/log", "--out=out")
        self.assert_one_recording(self.work, "out")

    def test_an_output_folder_that_cannot_be_made_is_refused_at_once(self):
        (self.folder / "file").touch()
        self.shell("touch ran", "--out=../file/out", status=2)
        self.assertIn("give --out a new folder", self.done.stderr)
        self.assertEqual(os.listdir(self.work), [])

    def test_runs_that_end_together_keep_a_recording_each(self):
        command = self.command("sh", "-c", "echo; cat")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        runs = [subprocess.Popen(command, cwd=self.folder, **pipes) for _ in range(6)]
        for run in runs:
            run.stdout.readline()
        for run in runs:
            run.stdin.close()
        for run in runs:
            run.stdout.close()
            self.assertEqual(run.wait(), 0)
        self.assertEqual(len(list(self.folder.rglob("watch.html"))), 6)


class Streams(WatchCase):
    def both_ways(self, before, script):
        """What the script prints and ends with, which must be the same when it is watched."""
        answers = []
        for command in (["sh", "-c", script], self.command("sh", "-c", script)):
            done = subprocess.run(
                ["sh", "-c", f'{before}; exec "$@"', "sh", *command],
                cwd=self.folder,
                input="fed\n",
                text=True,
                capture_output=True,
                check=False,
            )
            answers.append((done.returncode, done.stdout))
        self.assertEqual(answers[1], answers[0], done.stderr)
        return done

    def test_input_output_status_and_surroundings_are_its_own(self):
        script = "cat; echo said >&2; ls /proc/$$/fd; cat /proc/self/limits; umask;"
        script += "grep -E 'Sig(Blk|Ign)|Cpus_allowed:' /proc/self/status; exit 42"
        done = self.both_ways("export OMP_PROC_BIND=true; trap '' PIPE USR1; exec 7<&0", script)
        self.assertEqual(done.returncode, 42)
        self.assertTrue(done.stderr.startswith("said\n"))
        self.assertEqual(self.answer()["ending"], "ended with status 42")

    def test_closed_streams_stay_closed(self):
        self.both_ways("exec <&- 2>&-", "test -e /dev/stdin; echo $?; test -e /dev/stderr")
        self.assertEqual(self.answer()["ending"], "ended with status 1")

    def test_tight_limits_change_nothing(self):
        for limit in ("-f 0", "-f 1", "-n 16"):
            done = self.both_ways(f"ulimit {limit}", "cat /proc/self/limits; exit 7")
            self.assertIn("sh took", done.stderr)

    def test_a_library_that_crashes_afterwards_leaves_the_status(self):
        crash = "__attribute__((constructor)) void start(void) { __builtin_trap(); }"
        blas = self.compile(crash, "blas.so")
        source = """static int linger(const void *a, const void *b) { return usleep(200000); }
            int main(void) { int keys[2]; qsort(keys, 2, 4, linger); }"""
        command = self.command(self.build(HEADERS + source), flags=["--blas", blas])
        self.assertIn("judging it failed", self.breakeven(*command[1:]).stderr)
        self.assertEqual(rows_of(self.out / "sites.csv")[0]["name"], "qsort")

    def test_any_number_of_arguments(self):
        self.watch("sh", "-c", "echo $#", "sh", *range(5000))
        self.assertEqual(self.done.stdout, "5000\n")

    def test_the_other_end_of_a_pipe_sees_it_closed(self):
        command = self.command("sh", "-c", "exec >&-; read line; exit $line")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **pipes) as process:
            os.set_blocking(process.stdout.fileno(), False)
            wait_until(lambda: process.stdout.read() == b"")
            process.stdin.write(b"9\n")
        self.assertEqual(process.returncode, 9)

    def test_the_status_outlives_a_reader(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(subprocess.call(self.command("sh", "-c", "exit 3"), stderr=writer), 3)


class Signals(WatchCase):
    def start(self, program, *words):
        """In a group of its own, as a shell's job is. Gives `watch` and the program's number."""
        process = subprocess.Popen(
            self.command(program, *words),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=os.setpgrp,  # noqa: PLW1509
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        with process.stdout:
            return process, int(process.stdout.readline())

    def stuck(self, end="for (;;) pause()"):
        return self.build(HEADERS + STUCK.replace("END", end))

    def test_each_comes_once_however_it_is_sent(self):
        program = self.build(HEADERS + COUNTING)
        for name in ("INT", "XCPU", "PIPE", "WINCH", "RTMIN", "TSTP", "CONT"):
            number = int(getattr(signal, f"SIG{name}"))
            for send in (os.kill, os.killpg):
                process, _ = self.start(program, number)
                send(process.pid, number)
                self.assertEqual(process.wait(60), 1, (name, send))

    def test_an_alarm_that_was_set_before_is_its_own(self):
        setter = self.build(HEADERS + "int main(int n, char **w) { alarm(2), execv(w[1], w + 1); }")
        command = [setter, *self.command("sleep", "100")]
        self.assertEqual(subprocess.call(command, stderr=subprocess.DEVNULL), -signal.SIGALRM)

    def test_it_stops_and_goes_on_as_a_job(self):
        process, program = self.start(self.stuck())
        for send in (os.kill, os.killpg):
            send(process.pid, signal.SIGTSTP)
            wait_until(lambda: state_of(process.pid) == state_of(program) == "T")
            send(process.pid, signal.SIGCONT)
            wait_until(lambda: "T" not in (state_of(process.pid), state_of(program)))

    def test_one_that_ends_it_leaves_what_was_seen(self):
        process, _ = self.start(self.stuck())
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(counts(self.answer()), {"qsort 3": 1, "qsort 2": 1})
        crashed = self.watch(self.stuck("*(volatile int *)0 = 1"), status=-signal.SIGSEGV)
        self.assertEqual(counts(crashed), {"qsort 3": 1, "qsort 2": 1})

    def test_a_kill_ends_the_program_and_leaves_a_recording(self):
        for send in (os.kill, os.killpg):
            process, program = self.start(self.stuck())
            wait_until(lambda: "rescuer" in self.children_of(process.pid))  # noqa: B023
            send(process.pid, signal.SIGKILL)
            wait_until(lambda: state_of(program) == "Z" and not os.listdir(self.cache))  # noqa: B023
            answer = self.json("watch", self.out, "--machine", RECORDED)
            self.assertEqual(
                (counts(answer)["qsort 3"], answer["ending"]), (1, "was still running")
            )

    def children_of(self, parent):
        names = []
        for number in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{number}/stat", encoding="utf-8", errors="replace") as file:
                    name, _, rest = file.read().partition("(")[2].rpartition(")")
                names += [name] * (rest.split()[1] == str(parent))
            except OSError:
                continue
        return names


if __name__ == "__main__":
    unittest.main()
