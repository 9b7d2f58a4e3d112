"""The probe changes nothing in how a program loads: its TLS, its lazy calls, and its questions."""

import ctypes.util
import os
import platform
import shutil
import subprocess
import unittest
from pathlib import Path

from blackbox import BUILD, ROOT
from watch_case import WatchCase, can_build, counts

JEMALLOC, TCMALLOC = map(ctypes.util.find_library, ("jemalloc", "tcmalloc_minimal"))
SYSROOT = Path(os.environ.get("SYSROOT", ROOT / "build-sysroot/x86_64-conda-linux-gnu/sysroot"))
GLIBC = tuple(map(int, platform.libc_ver()[1].split(".")[:2]))
HAS_TUNABLE = GLIBC >= (2, 32)

# It tells all that a restart could have changed, and starts a thread.
PROGRAM = """#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
extern char **environ;
static int order(const void *a, const void *b) { return *(char *)a - *(char *)b; }
static void *work(void *text) { qsort(text, 3, 1, order); return text; }
int main(int count, char **words) {
    char name[16], *text = strdup("cab");
    pthread_t thread;
    if (pthread_create(&thread, 0, work, text) || pthread_join(thread, 0)) return 1;
    prctl(PR_GET_NAME, name);
    printf("%s %s\\n", text, name), free(text);
    for (int i = 0; i < count; i++) printf("[%s]", words[i]);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "LD_AUDIT=", 9) && strncmp(*entry, "BREAKEVEN_WATCH=", 16))
            puts(*entry);
}
"""
LARGE = """__thread char block[BYTES] __attribute__((tls_model("initial-exec"), aligned(ALIGN)));
char *touch(void) { return block; }
__attribute__((constructor)) static void announce(void) { __builtin_puts("constructed"); }
"""
# Whether the loader has filled in a lazy call's slot, in a library with an undefined function.
LAZY = """#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>
void absent(void);
void never(void) { absent(); }
void tell(void) {
    void **slot = 0, *real = dlsym(RTLD_DEFAULT, "getppid");
    int slots = 0, found = 0;
    for (ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag; entry++)
        if (entry->d_tag == DT_PLTGOT) slot = (void **)entry->d_un.d_ptr + 3;
        else if (entry->d_tag == DT_PLTRELSZ) slots = entry->d_un.d_val / sizeof(ElfW(Rela));
    getppid(), getppid();
    while (slots--) found |= slot[slots] == real;
    puts(found ? "bound" : "slow");
}
"""
OPENER = """#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("./lazy.so", RTLD_LAZY), "tell"))(); }
"""


class Loading(WatchCase):
    def unchanged(self, *command, is_seen=HAS_TUNABLE, **environment):
        answer = self.watch(*command, **environment)
        alone = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=True,
        )
        self.assertEqual(self.done.stdout, alone.stdout)
        if is_seen:
            self.assertEqual(counts(answer)["qsort 3"], 1)
        return answer

    def linked(self, *flags, **options):
        return self.build(PROGRAM, "-pthread", "-Wl,--no-as-needed", *flags, **options)

    def large(self, name, size, alignment=8, flags=()):
        source = LARGE.replace("block", name).replace("BYTES", str(size))
        return self.compile(source.replace("ALIGN", str(alignment)), f"{name}.so", flags=flags)

    def allocator(self, library):
        self.unchanged(self.linked(f"-l:{library}"))
        self.unchanged("env", f"LD_PRELOAD={library}", self.linked())

    @unittest.skipUnless(JEMALLOC, "needs jemalloc")
    def test_jemalloc(self):
        self.allocator(JEMALLOC)

    @unittest.skipUnless(TCMALLOC, "needs tcmalloc")
    def test_tcmalloc(self):
        self.allocator(TCMALLOC)

    @unittest.skipUnless(can_build("cc", "-fsanitize=thread"), "needs a TSan that runs here")
    def test_tsan(self):
        self.unchanged(self.linked("-fsanitize=thread"), is_seen=GLIBC >= (2, 35))

    @unittest.skipUnless(can_build("clang", "-fsanitize=thread"), "needs clang's TSan")
    def test_tsan_of_clang(self):
        """It is linked into the program, and has a qsort of its own."""
        self.unchanged(self.linked("-fsanitize=thread", compiler="clang"), is_seen=False)

    @unittest.skipUnless(can_build("cc", "-fsanitize=leak"), "needs an LSan that runs here")
    def test_lsan(self):
        self.unchanged(self.linked("-fsanitize=leak"))

    @unittest.skipUnless(can_build("cc", "-fsanitize=address"), "needs an ASan that runs here")
    def test_asan(self):
        self.unchanged(self.linked("-fsanitize=address"))

    def test_static_tls_of_any_size_and_the_users_tunables(self):
        program = self.linked(self.large("a", 3000), self.large("b", 4 << 20))
        self.unchanged(program, "", "two words")
        for tunables in ("", "glibc.malloc.perturb=7:glibc.rtld.optional_static_tls=9000"):
            self.unchanged(program, GLIBC_TUNABLES=tunables)
        self.unchanged("sh", "-c", f"GLIBC_TUNABLES=glibc.malloc.perturb=7 {program}; true")

    def test_an_interpreter_with_static_tls(self):
        script = self.folder / "script"
        script.write_text(f"#!{self.linked(self.large('a', 99999))} -x\n")
        script.chmod(0o755)
        self.unchanged(script, "word")

    def test_tls_that_only_the_program_uses_statically(self):
        library = self.compile("__thread char block[9999];", "plain.so")
        (self.folder / "user.c").write_text(
            "extern __thread char block[]; int f() { block[9] = 1; }"
        )
        self.unchanged(self.linked("user.c", library))

    @unittest.skipUnless(HAS_TUNABLE, "needs glibc 2.32")
    def test_the_users_own_reserve_is_left_for_dlopen(self):
        self.large("late", 50000)
        source = '#include <dlfcn.h>\nint main(void) { return !dlopen("./late.so", RTLD_NOW); }'
        program = self.build(source, "-Wl,--no-as-needed", self.large("a", 40000), "-ldl")
        self.unchanged(
            program, is_seen=False, GLIBC_TUNABLES="glibc.rtld.optional_static_tls=51000"
        )

    def test_a_thread_with_a_small_stack_still_starts(self):
        source = """#include <limits.h>
            #include <pthread.h>
            static void *work(void *unused) { return 0; }
            int main(void) { pthread_t thread; pthread_attr_t small; pthread_attr_init(&small);
                pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
                return pthread_create(&thread, &small, work, 0) || pthread_join(thread, 0); }"""
        child = self.build(source, "-pthread", name="child.c")
        parent = f'#include <stdlib.h>\nint main(void) {{ return !!system("{child}"); }}'
        program = self.build(parent, "-Wl,--no-as-needed", self.large("a", 1 << 20))
        self.unchanged(program, is_seen=False)

    def test_tls_that_no_reserve_can_hold_runs_unseen(self):
        answer = self.unchanged(self.linked(self.large("a", 64, 4096)), is_seen=False)
        self.assertIn("ran unseen", answer["warning"])

    def test_a_routine_is_found_in_its_own_library(self):
        blas = self.compile("double ddot_(int *n) { return 0; }", "blas.so")
        source = """#define _GNU_SOURCE
            #include <dlfcn.h>
            #include <stdio.h>
            int main(void) { Dl_info about; void *routine = dlsym(RTLD_DEFAULT, "ddot_");
                dladdr(routine, &about);
                printf("%s %s %d", about.dli_fname, about.dli_sname, about.dli_saddr == routine);
            }"""
        self.watch(self.build(source, "-Wl,--no-as-needed", blas, "-ldl"))
        self.assertEqual(self.done.stdout, f"{blas} ddot_ 1")

    def lazy_calls(self, *flags):
        """Both in a library that is bound lazily, and in one that asks to be bound at once."""
        opener = self.build(OPENER, *flags, "-ldl", name="opener.c")
        for binding in (["-Wl,-z,lazy"], ["-Dabsent=sync", "-Wl,-z,now,-z,relro"]):
            self.compile(LAZY, "lazy.so", flags=[*flags, "-D_GNU_SOURCE", *binding, "-ldl"])
            self.watch(opener)
            self.assertEqual(self.done.stdout, "bound\n")

    def test_lazy_calls_are_bound(self):
        self.lazy_calls()

    @unittest.skipUnless(SYSROOT.exists(), "needs conda-forge's sysroot_linux-64=2.17")
    def test_glibc_2_17(self):
        """With a probe that is built for it, beside a copy of the program."""
        headers = subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()
        old = [f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/usr/lib64"]
        old += ["-nostdinc", "-isystem", headers, "-isystem", f"{SYSROOT}/usr/include"]
        old += [f"-Wl,--disable-new-dtags,-rpath,{SYSROOT}/lib64"]
        old += [f"-Wl,--dynamic-linker={SYSROOT}/lib64/ld-linux-x86-64.so.2"]
        watch = ROOT / "bench/commands/watch"
        flags = [*old, "-O1", "-D_GNU_SOURCE", f"-I{ROOT}/bench"]
        flags += ["-fvisibility=hidden", "-Wl,-z,defs,-z,lazy"]
        sources = [*watch.glob("interposer/*.c"), watch / "routines.c"]
        self.compile("", "libbreakeven_probe.so", flags=[*flags, *sources, "-ldl"])
        self.build((watch / "self_test/self_test.c").read_text(), *old, name="breakeven_trial.c")
        shutil.copy(BUILD / "source-tree.txt", self.folder)
        self.program = shutil.copy(BUILD / "breakeven", self.folder)
        self.lazy_calls(*old)
        self.unchanged(self.linked(*old, self.large("a", 500, flags=old)), is_seen=True)
        answer = self.unchanged(self.linked(*old, self.large("a", 3000, flags=old)), is_seen=False)
        self.assertIn("ran unseen", answer["warning"])


if __name__ == "__main__":
    unittest.main()
