"""Where threads and data go on machines with two sockets: imitated in /sys, and emulated whole."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from blackbox import BUILD, Case
from unpacked import UNPACKED

# Preloaded, it shows the CPUs that lie under $IMITATION.
REDIRECTION = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
FILE *fopen(const char *path, const char *mode) {
    char moved[8192];
    snprintf(moved, sizeof moved, "%s%s", getenv("IMITATION"), path);
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    int is_imitated = !strncmp(path, "/sys/", 5) || !strncmp(path, "/proc/self/", 11);
    return real(is_imitated ? moved : path, mode);
}
int sched_getaffinity(pid_t pid, size_t bytes, cpu_set_t *set) {
    memset(set, 0, bytes);
    for (int cpu = 0; cpu < atoi(getenv("CPUS")); cpu++)
        if (atoi(getenv("ALLOWED")) >> cpu % 16 & 1)
            CPU_SET(cpu, set);
    return 0;
}
"""
# For each of 16 CPUs, its socket and its core there.
LAYOUTS = {
    "siblings last": lambda cpu: (cpu // 4 % 2, cpu % 4),
    "siblings together": lambda cpu: (cpu // 8, cpu // 2 % 4),
    "sockets alternate": lambda cpu: (cpu % 2, cpu // 2 % 4),
}
NUMACTL = shutil.which("numactl") or shutil.which(UNPACKED / "usr/bin/numactl")
QEMU = shutil.which("qemu-system-x86_64")
KERNELS = sorted(Path(os.environ.get("KERNEL_FOLDER", "/boot")).glob("vmlinuz-*"))
KERNEL = next((kernel for kernel in KERNELS if os.access(kernel, os.R_OK)), None)
CAN_EMULATE = QEMU and KERNEL and os.uname().machine == "x86_64" and not os.environ.get("SANITIZED")


def can_set_a_policy():
    line = [NUMACTL, "--membind=0", "test", "-e", "/proc/self/numa_maps"]
    return NUMACTL and not subprocess.call(line, stderr=subprocess.DEVNULL)


def archive(files):
    """As Linux unpacks at its start: cpio's "newc" form. None stands for a folder."""
    packed = bytearray()
    for number, (name, data) in enumerate([*files.items(), ("TRAILER!!!", b"")], 1):
        mode = 0o40755 if data is None else 0o100755
        fields = [number, mode, 0, 0, 1, 0, len(data or b""), 0, 0, 0, 0, len(name) + 1, 0]
        for part in (f"070701{''.join(f'{field:08x}' for field in fields)}{name}\0".encode(), data):
            packed += part or b""
            packed += bytes(-len(packed) % 4)
    return packed


class Sockets(Case):
    def facts(self, layout, threads, allowed=0xFFFF, cpus=16, process=None):
        """`process` has files for /proc/self."""
        root = self.folder / "root"
        files = {"node/online": "0-1", "node/has_memory": "0-1"}
        for cpu in range(cpus):
            siblings = [other for other in range(cpus) if layout(other) == layout(cpu)]
            files[f"cpu/cpu{cpu}/topology/physical_package_id"] = layout(cpu)[0]
            files[f"cpu/cpu{cpu}/topology/thread_siblings_list"] = ",".join(map(str, siblings))
        for node in range(2):
            members = [str(cpu) for cpu in range(cpus) if layout(cpu)[0] == node]
            files[f"node/node{node}/cpulist"] = ",".join(members)
        files = {f"sys/devices/system/{name}": text for name, text in files.items()}
        files |= {f"proc/self/{name}": text for name, text in (process or {}).items()}
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"{text}\n")
        environment = {
            "IMITATION": str(root),
            "ALLOWED": str(allowed),
            "CPUS": str(cpus),
            "LD_PRELOAD": str(self.compile(REDIRECTION, "redirection.so")),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        return self.json(
            "info", "--cpu-only", "--blas", "none", "--threads", threads, **environment
        )

    def test_threads_spread_over_sockets_and_then_cores(self):
        for name, layout in LAYOUTS.items():
            for threads in (2, 4, 8, 12, 16):
                with self.subTest(name, threads=threads):
                    facts = self.facts(layout, threads)
                    cpus = list(map(int, facts["thread_cpus"].split()))
                    halves = [0] * (threads // 2) + [1] * (threads // 2)
                    self.assertEqual(len(set(cpus)), threads)
                    self.assertEqual(len(set(map(layout, cpus))), min(threads, 8))
                    self.assertEqual([layout(cpu)[0] for cpu in cpus], halves)
                    self.assertEqual(facts["thread_nodes"], " ".join(map(str, halves)))
                    self.assertEqual(facts["placement"], "by the threads that read it")

    def test_a_job_on_one_socket_stays_there(self):
        facts = self.facts(LAYOUTS["sockets alternate"], 4, allowed=0xAAAA)
        found = facts["thread_cpus"], facts["thread_nodes"], facts["placement"]
        self.assertEqual(found, ("1 3 5 7", "1 1 1 1", "one node"))

    def test_every_thread_of_a_large_machine_is_recorded(self):
        facts = self.facts(lambda cpu: (cpu // 512, cpu % 512), 1024, cpus=1024)
        self.assertEqual(facts["thread_cpus"].split(), list(map(str, range(1024))))
        self.assertEqual(facts["thread_nodes"].split(), ["0"] * 512 + ["1"] * 512)

    def test_memory_that_is_sent_elsewhere_is_recorded(self):
        mapping = "55741d101000 {} file=/usr/bin/breakeven mapped=2 N0=2".format
        for process, placement in [
            ({"numa_maps": mapping("default")}, "by the threads that read it"),
            ({"numa_maps": mapping("local")}, "by the threads that read it"),
            ({"numa_maps": mapping("interleave:0-1")}, "by the memory policy interleave:0-1"),
            ({"numa_maps": mapping("prefer (many):1")}, "by the memory policy prefer (many):1"),
            ({"numa_maps": "", "status": "Mems_allowed_list:\t1"}, "by the cpuset, on nodes 1"),
            ({"status": "Mems_allowed_list:\t0-1"}, "by the threads that read it"),
        ]:
            with self.subTest(process):
                facts = self.facts(LAYOUTS["siblings last"], 4, process=process)
                self.assertEqual(facts["placement"], placement)

    @unittest.skipUnless(can_set_a_policy(), "needs numactl, and a kernel that lets it work")
    def test_numactl_is_recorded(self):
        for flag, policy in [("--interleave=all", "interleave:"), ("--membind=0", "bind:0")]:
            line = [NUMACTL, flag, BUILD / "breakeven", "info", "--cpu-only", "--blas", "none"]
            said = subprocess.run(line, capture_output=True, text=True, check=True).stdout
            self.assertRegex(said, f"placement +by the memory policy {policy}")

    @unittest.skipUnless(CAN_EMULATE, "needs qemu-system-x86_64 and a Linux kernel's image")
    def test_pages_lie_by_their_readers_on_an_emulated_machine(self):
        program = BUILD / "test_placement"
        needs = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        files = {"proc": None, "sys": None, "init": program.read_bytes()}
        for library in map(Path, re.findall(r"(/\S+) \(0x", needs)):
            files |= {str(folder)[1:]: None for folder in reversed(library.parents[:-1])}
            files[str(library)[1:]] = library.read_bytes()
        (self.folder / "initrd").write_bytes(archive(files))
        command = [
            QEMU,
            "-nographic",
            "-no-reboot",
            "-nic",
            "none",
            "-m",
            "1G",
            "-smp",
            "4,sockets=4",
        ]
        for node in range(2):
            command += ["-object", f"memory-backend-ram,id=m{node},size=512M"]
            command += ["-numa", f"node,nodeid={node},cpus={node},cpus={node + 2},memdev=m{node}"]
        command += ["-kernel", KERNEL, "-initrd", self.folder / "initrd"]
        command += ["-append", "console=ttyS0 quiet panic=-1 numa_balancing=disable"]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=300, check=True
        )
        self.assertIn("placement holds", done.stdout.decode(errors="replace"))


unittest.main()
