"""Code in the sandbox behaves as it does outside, but the user's files stay as they were.

Most cases run a script twice, once unconfined on a copy of the same files, and compare the outputs.
"""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
import unittest

from blackbox import BUILD, ROOT
from try_case import TryCase

LARGE = 3 << 20
SHOW = """
find . -printf '%y %p %l\\n' | LC_ALL=C sort
find . -type f -exec cksum {} + | LC_ALL=C sort
"""


def populate(folder):
    (folder / "runs/deep/a/b/c/d/e/f").mkdir(parents=True)
    (folder / "empty").mkdir()
    for name in ("checkpoint.dat", "log", "input", "runs/1", "runs/deep/a/b/c/d/e/f/2"):
        (folder / name).write_text(f"the real {name}\n")
    (folder / "large").write_bytes(bytes(range(256)) * (LARGE // 256))
    (folder / "latest").symlink_to("runs/1")
    (folder / "dangling").symlink_to("runs/later")
    (folder / "shortcut").symlink_to("runs/deep")


def state_of(folder):
    """Everything about the files that a change would alter."""
    state = {}
    for path in [folder, *folder.rglob("*")]:
        status = path.lstat()
        content = path.read_bytes() if path.is_file() else None
        state[path] = (status.st_mode, status.st_ino, status.st_ctime_ns, content)
    return state


class SandboxCase(TryCase):
    def setUp(self):
        super().setUp()
        self.mine, self.temporary = self.folder / "mine", self.folder / "tmp"
        populate(self.mine)
        self.temporary.mkdir()

    def run_in(self, folder, *command, **options):
        environment = {**os.environ, "TMPDIR": str(self.temporary), "HERE": str(folder)}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False, **options
        )
        text = (done.stdout + done.stderr).decode().replace(str(folder), "HERE")
        return done.returncode, text

    def confined(self, *command, **options):
        before = state_of(self.mine)
        outcome = self.run_in(self.mine, BUILD / "sandboxed", *command, **options)
        self.assertEqual(state_of(self.mine), before)
        return outcome

    def as_unconfined(self, *command):
        shutil.rmtree(self.folder / "twin", ignore_errors=True)
        populate(self.folder / "twin")
        expected = self.run_in(self.folder / "twin", *command)
        self.assertEqual(expected[0], 0, expected[1])
        self.assertEqual(self.confined(*command), expected)
        return expected[1]

    def shell(self, script):
        return self.as_unconfined("sh", "-ec", script + SHOW)

    def python(self, script):
        return self.as_unconfined(sys.executable, "-ISc", "import os\n" + script)

    def build(self, source, name, *command):
        (self.folder / name).write_text(source)
        subprocess.run([*command, name, "-o", "program"], cwd=self.folder, check=True)
        return self.folder / "program"


class WholeCommands(SandboxCase):
    def whole(self, script, limit_s=0):
        return self.confined("--whole", str(limit_s), "/bin/sh", "-c", script, timeout=60)

    def assert_nothing_is_left(self, process):
        for _ in range(3000):
            if not any(self.temporary.iterdir()) and not os.path.exists(f"/proc/{process}"):
                return
            time.sleep(0.01)
        self.fail("a file or a process is left")

    def test_it_keeps_the_files_that_changed_and_no_others(self):
        script = """echo one > log; mkdir -p new/sub; echo two > new/sub/b; echo three > latest
            exec 3<> input; echo x > gone; rm gone; mv runs/deep deeper; echo four > deeper/a/c
            echo real > "$WORK/note"; exit 3"""
        changes = "deeper/a/c: four\nlog: one\nnew/sub/b: two\nruns/1: three\n"
        self.assertEqual(self.whole(script), (0, f"status {3 << 8}; work: real\n{changes}"))

    def test_its_time_limit_ends_all_that_it_started(self):
        _, said = self.whole("setsid sleep 600 & echo $! > $WORK/note; sleep 600", limit_s=2)
        self.assertRegex(said, r"^status 9, timed out; work: \d+\n$")
        self.assert_nothing_is_left(said.split()[-1])

    def test_the_callers_death_leaves_nothing(self):
        script = "echo x > log; setsid sleep 600 & echo $!; wait"
        for number, send in (signal.SIGINT, os.killpg), (signal.SIGKILL, os.kill):
            with subprocess.Popen(
                [BUILD / "sandboxed", "--whole", "0", "/bin/sh", "-c", script],
                cwd=self.mine,
                env={**os.environ, "TMPDIR": str(self.temporary)},
                stdout=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
            ) as caller:
                sleeper = int(caller.stdout.readline())
                send(caller.pid, number)
            self.assert_nothing_is_left(sleeper)


class Programs(SandboxCase):
    def test_every_way_to_change_a_file(self):
        shown = self.shell("""
            echo new > checkpoint.dat; echo more >> "$HERE/log"; cat checkpoint.dat log
            truncate -s 4 input; echo through > latest; echo made > dangling
            sed -i s/real/edited/ shortcut/a/b/c/d/e/f/2; gzip -n checkpoint.dat
            mv large runs/larger; ln runs/1 twice; echo again >> twice; cat runs/1
            chmod 600 log; touch -d 2001-02-03 log; stat -c '%a %y' log
            env -i /bin/rm shortcut/../later""")
        self.assertIn("new\nthe real log\nmore\nthrough\nagain\n", shown)

    def test_folders(self):
        self.shell("""
            mkdir -p out/sub "$HERE/runs"; cd out/sub; /bin/pwd; cp ../../input .; cd ../..
            rmdir runs 2>&1 || true; mv -T out runs 2>&1 || true; rmdir empty
            mv runs out/moved; cat out/moved/1; echo x > out/moved/deep/new; cp -r out again
            (cd out/moved/deep; /bin/pwd; cat ../../sub/input)""")
        self.shell("rm -r runs; mkdir runs; ls runs")
        self.python(
            "import shutil\nopen('runs/x', 'w')\nshutil.rmtree('runs')\nprint(sorted(os.listdir()))"
        )

    def test_a_program_that_it_builds_and_runs(self):
        self.shell("""
            printf '#!/bin/sh\\ncat "$(dirname "$0")/input"; rm log\\n' > go; chmod +x go; ./go
            mkfifo pipe; cat pipe & echo piped > pipe; wait""")

    def test_a_reader_sees_what_is_written_later(self):
        self.python("""
reader = open('log', 'rb', 0)
print(reader.read(4))
with open('log', 'a') as writer: writer.write('more')
print(reader.read())
os.fchmod(os.open('input', os.O_RDONLY), 0o600)
with open(f'/proc/self/fd/{os.open("runs/1", os.O_RDONLY)}', 'w') as again: again.write('x')
print(open('runs/1').read())""")

    def test_sockets_threads_and_signals(self):
        self.python("""
import signal, socket, threading
os.mkdir('sockets')
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind('sockets/s'); server.listen(); client.connect('sockets/s')
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
def append(name):
    for _ in range(50):
        with open('log', 'a') as log: log.write('.')
        open(name, 'w').close(); os.listdir(); os.remove(name)
threads = [threading.Thread(target=append, args=(str(i),)) for i in range(3)]
for thread in threads: thread.start()
append('main')
for thread in threads: thread.join()
signal.setitimer(signal.ITIMER_REAL, 0)
print(open('log').read())""")

    def test_random_changes(self):
        names = "log input latest dangling shortcut runs runs/1 runs/deep empty empty/x new new/y"
        calls = [
            "open({a}, 'w').write('w')", "open({a}, 'a').write('a')", "open({a}, 'x').write('x')",
            "open({a}, 'r+').write('r')", "open({a}).read()", "os.remove({a})", "os.rmdir({a})",
            "os.mkdir({a})", "os.replace({a}, {b})", "os.link({a}, {b})", "os.symlink({a}, {b})",
            "os.truncate({a}, 2)", "sorted(os.listdir({a}))", "os.readlink({a})",
        ]  # fmt: skip
        for seed in range(25):
            chance = random.Random(seed)
            script = ""
            for _ in range(60):
                a, b = chance.sample(names.split(), 2)
                call = chance.choice(calls).format(a=repr(a), b=repr(b))
                script += (
                    f"try: print({call!r}, {call})\nexcept OSError: print({call!r}, 'fails')\n"
                )
            with self.subTest(seed=seed):
                self.python(script + f"os.system({SHOW!r})")

    def test_standard_streams_are_the_users_own(self):
        with open(self.folder / "log", "w", encoding="utf-8") as log:
            command = [BUILD / "sandboxed", "sh", "-c", "echo one; echo two > /dev/stdout"]
            subprocess.run(command, stdout=log, check=True)
        self.assertEqual((self.folder / "log").read_text(), "one\ntwo\n")

    def test_nothing_is_left_behind(self):
        script = "mkdir locked; echo x > locked/x; chmod 0 locked; sleep 500 & kill -9 $$"
        self.assertEqual(self.confined("sh", "-c", script, timeout=200)[0], -9)
        for _ in range(2000):
            if not any(self.temporary.iterdir()):
                break
            time.sleep(0.05)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_static_program_that_makes_its_own_system_calls(self):
        source = """#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
    int file = syscall(SYS_openat, AT_FDCWD, "log", O_WRONLY | O_TRUNC);
    return write(file, "x", 1) != 1 || syscall(SYS_unlinkat, AT_FDCWD, "input", 0);
}"""
        self.shell(f"{self.build(source, 'raw.c', 'cc', '-static')}")

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("setpriv"), "needs root, to give it up")
    def test_without_root(self):
        shutil.copy(BUILD / "sandboxed", self.folder)
        subprocess.run(["chown", "-Rh", "65534", self.folder], check=True)
        (self.mine / "input").chmod(0o444)
        before = state_of(self.mine)
        script = "echo x >> log; cat log; mv runs empty; cat empty/runs/1; "
        script += "echo x > input || echo x > /usr/x || echo refused"
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        _, said = self.run_in(self.mine, *nobody, "../sandboxed", "/bin/sh", "-c", script)
        self.assertIn("the real log\nx\nthe real runs/1\nrefused\n", said)
        self.assertEqual(state_of(self.mine), before)


class LargeFiles(SandboxCase):
    def without_room(self, *command):
        """No copy of the large file can be made."""
        limit = (LARGE // 2, LARGE // 2)
        return self.confined(
            *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        )

    def test_only_a_write_needs_a_copy(self):
        script = """import os
os.rename('large', 'moved')
file = open('moved', 'r+b', 0)
file.seek(1000)
print(file.read(2).hex(), flush=True)
os.rename('moved', 'again')
file.write(b'\\xff')
print(open('again', 'rb').read()[1000:1004].hex())"""
        self.assertEqual(self.confined(sys.executable, "-ISc", script), (0, "e8e9\ne8e9ffeb\n"))
        self.assertRegex(
            self.without_room(sys.executable, "-ISc", script)[1], "(?s)^e8e9\n.*too large"
        )

    def test_every_way_to_write_to_one(self):
        for write in (
            "os.pwrite(file, b'x', 5)",
            "os.ftruncate(file, 7)",
            "os.write(os.dup(file), b'x')",
            "fcntl.lockf(file, fcntl.LOCK_EX); os.write(file, b'x')",
            "mmap.mmap(file, 0)[3] = 9",
            "os.fork() or os._exit(os.write(file, b'x')); os.wait()",
            "os.write(os.open('large', os.O_WRONLY), b'x'); print(os.read(file, 2))",
        ):
            with self.subTest(write):
                self.python(f"""import fcntl, mmap
file = os.open('large', os.O_RDWR)
print(fcntl.fcntl(file, fcntl.F_GETFL), flush=True)
{write}
print(open('large', 'rb').read(9))""")

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_fortran_reads_without_a_copy(self):
        source = """character(3) :: text
open(10, file='large', access='stream')
read(10, pos=66) text
print '(a)', text
close(10, status='delete')
end"""
        program = self.build(source, "reader.f90", "gfortran")
        self.assertEqual(self.without_room(program), (0, "ABC\n"))


WRITER = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
static void save(const char *name, const char *text) {
    char seen[32] = "";
    FILE *file = fopen(name, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) || !(file = fopen(name, "r")) ||
        !fgets(seen, sizeof seen, file) || strcmp(seen, text) || fclose(file))
        abort();
}
__attribute__((constructor)) static void first(void) { save("mine/log", "loaded"); }
__attribute__((destructor)) static void last(void) { save("input", "unloaded"); }
#pragma breakeven size(n = 100)
void decay(int n, double u[n]) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        u[i] *= 0.99;
    if (chdir("mine") == 0 && system("rm -r runs && mv large small") != 0)
        abort();
    save("checkpoint.dat", "made up");
    save("HERE/input", "made up");
}
"""


class Commands(SandboxCase):
    def test_try_and_its_saved_plugin_change_no_file_but_write_their_results(self):
        self.write(WRITER.replace("HERE", str(self.mine)))
        self.write("the real dependencies", "mine.d")
        before = state_of(self.mine)
        self.on_cpu(
            "mine.c", "--out=tried", "--save-output=u.npy", "--save-plugin=u.so", CFLAGS="-MD"
        )
        self.breakeven("ask", "--plugin=u.so", "--cpu-only", "--budget=0.1s", "--out=asked")
        self.assertEqual(state_of(self.mine), before)
        self.assertEqual((self.folder / "mine.d").read_text(), "the real dependencies")
        for result in ("tried/timings.csv", "asked/timings.csv", "u.npy"):
            self.assertGreater((self.folder / result).stat().st_size, 100)

        self.breakeven("ask", "--plugin=u.so", "--cpu-only", "--budget=0.1s", "--no-sandbox")
        self.assertEqual((self.mine / "checkpoint.dat").read_text(), "made up")

    def test_nothing_runs_if_the_sandbox_cannot_start(self):
        saxpy = ROOT / "examples/loops/saxpy.c"
        said = self.on_cpu(saxpy, status=1, TMPDIR=str(self.folder / "absent")).stderr
        self.assertRegex(said, "no temporary folder can be made.*set TMPDIR")
        self.on_cpu(saxpy, "--save-plugin=u.so")
        absent = {"status": 1, "TMPDIR": str(self.folder / "absent")}
        said = self.breakeven("ask", "--plugin=u.so", "--cpu-only", **absent).stderr
        self.assertRegex(said, "cannot protect your files.*set TMPDIR.*--no-sandbox")


if __name__ == "__main__":
    unittest.main()
