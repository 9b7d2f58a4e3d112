"""Of a command and its environment, `watch` stores and shows only the names of what runs."""

import csv
import os
import shutil
import unittest

from blackbox import RECORDED, ROOT
from watch_case import WatchCase

SECRET = "hunter2"
URL = f"https://me:{SECRET}@example.invalid/{SECRET}.py"
# It stands in for every program named below, and makes a call that is worth measuring.
PROGRAM = """#include <stdlib.h>
#include <unistd.h>
static int linger(const void *a, const void *b) { return usleep(LINGER); }
int main(void) { int keys[2]; qsort(keys, 2, 4, linger); }
"""
# A command, its names, and its names once it was stored as one line if those are fewer.
COMMANDS = [
    (["app", f"--password={SECRET}"], "app"),
    (["app", "-p", SECRET], "app"),
    (["./bin/app", f"{SECRET}.py", URL], "app"),
    (["python3", "-u", "./train.py", f"{SECRET}.py"], "python3 train.py"),
    (["python3", "-m", "http.server", SECRET], "python3 -m http.server"),
    (["python3", "-c", f"{SECRET}.py"], "python3"),
    (["python3", "-uc", f"key = '{SECRET}'", f"{SECRET}.py"], "python3"),
    (["python3", "-", f"{SECRET}.py"], "python3"),
    (["python3", "-X", f"{SECRET}.py", "train.py"], "python3 train.py", "python3"),
    (["python3", URL], "python3"),
    (["sh", "-c", f"app {SECRET}"], "sh"),
    (["sh", "-s", f"{SECRET}.py"], "sh"),
    (["node", "--eval=1", f"{SECRET}.py"], "node"),
    (["env", f"TOKEN={SECRET}", "app", SECRET], "env app", "env"),
    (["env", f"TOKEN=a {SECRET}", "app"], "env app", "env"),
    (["env", "-S", SECRET], "env"),
    (["mpirun", "-n", "4", "python3", "train.py", SECRET], "mpirun python3 train.py"),
    (["mpirun", "-x", f"TOKEN={SECRET}", "app"], "mpirun app", "mpirun"),
    (["mpirun", "--mca", SECRET, SECRET, "app"], "mpirun"),
    (["timeout", "10", "mpirun", "-n4", "app", SECRET], "timeout mpirun app"),
]


class Secrets(WatchCase):
    def assert_nowhere(self, folder, done):
        self.assertNotIn(SECRET, done.stdout + done.stderr)
        self.assertTrue(list(folder.rglob("watch.html")))
        for path in folder.rglob("*"):
            self.assertNotIn(SECRET, str(path) + (path.read_text() if path.is_file() else ""))

    def test_a_new_recording(self):
        program = self.build(PROGRAM, "-DLINGER=0")
        (self.folder / "bin").mkdir()
        for name in {words[0] for words, *_ in COMMANDS if "/" not in words[0]} | {SECRET}:
            shutil.copy(program, self.folder / "bin" / name)
        for name in ("train.py", f"{SECRET}.py", SECRET):
            (self.folder / name).touch()
        for words, names, *_ in COMMANDS:
            answer = self.watch(*words, PATH=f"{self.folder}/bin")
            self.assertEqual(answer["command"], names)
            self.assert_nowhere(self.out, self.done)

    def test_an_old_recording(self):
        old = shutil.copytree(ROOT / "tests/compat/release-0.2/recording", self.folder / "old")
        for words, *names in COMMANDS:
            with open(old / "program.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(
                    [["format", "command", "wall_s"], [1, " ".join(words), 2]]
                )
            self.out = self.folder / "judged"
            done = self.breakeven("watch", old, "--machine", RECORDED, "--out", self.out)
            self.assertEqual(self.answer()["command"], names[-1])
            self.assert_nowhere(self.out, done)

    def test_a_name_with_a_blank_stays_whole(self):
        (self.folder / "my job.sh").touch()
        self.watch("sh", "my job.sh")
        later = self.json("watch", self.out, "--machine", RECORDED)
        self.assertEqual(later["command"], "sh my job.sh")

    def test_the_environment_and_the_default_folder(self):
        names = ("TOKEN", "MKL_LICENSE", "OMP_KEY", f"OPENBLAS_{SECRET}", "BREAKEVEN_REQUEST")
        program = self.build(PROGRAM, "-DLINGER=200000")
        own = ["--budget=1ms", "--machine", RECORDED]
        done = self.breakeven("watch", *own, "--", program, SECRET, **dict.fromkeys(names, SECRET))
        self.assertTrue(list(self.folder.glob("results/*/measured/machine.csv")))
        self.assert_nowhere(self.folder / "results", done)

    def test_the_list_of_processes(self):
        self.watch("sh", "-c", "cat /proc/$PPID/cmdline", SECRET)
        self.assertIn(os.fspath(self.out), self.done.stdout)
        self.assertNotIn(SECRET, self.done.stdout)


if __name__ == "__main__":
    unittest.main()
