"""Control groups, schedulers' slots and OpenMP's binding, on imitations of /proc and /sys."""

import os
import shutil
import unittest

from blackbox import Case, skip

# Preloaded, it looks for the control groups under $IMITATION.
REDIRECTION = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
FILE *fopen(const char *path, const char *mode) {
    char moved[8192];
    snprintf(moved, sizeof moved, "%s%s", getenv("IMITATION"), path);
    int is_imitated = !strcmp(path, "/proc/self/cgroup") || !strncmp(path, "/sys/fs/cgroup", 14);
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return real(is_imitated ? moved : path, mode);
}
"""
# Like OpenBLAS, it could start workers when it is loaded and at any call. They would get this mask.
WATCHFUL_BLAS = """
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
__attribute__((constructor)) static void tell(void) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    fprintf(stderr, "mask of %d\\n", CPU_COUNT(&mask));
}
void cblas_sgemm(void) {}
void cblas_dgemm(void) {}
double cblas_ddot(void) { return 0; }
float cblas_sdot(int n, const float *x, int x_step, const float *y, int y_step) {
    double sum = 0;
    tell();
    for (int i = 0; i < n; i++)
        sum += (double)x[i] * y[i];
    return sum;
}
"""
# It tells what mask a thread would inherit from the main one, and what mask the other worker has.
WATCHFUL_PLUGIN = """
#define _GNU_SOURCE
#include <breakeven.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = 1;
    return NULL;
}
static const char *run(const BeCall *call) {
    cpu_set_t masks[2];
#pragma omp parallel num_threads(2) if (call->threads == 2)
    sched_getaffinity(0, sizeof *masks, &masks[omp_get_thread_num()]);
    if (call->threads == 2)
        fprintf(stderr, "masks of %d and %d\\n", CPU_COUNT(&masks[0]), CPU_COUNT(&masks[1]));
    memset(call->buffers[0], 0, 4 * call->count);
    return NULL;
}
BE_PLUGIN(registrar) {
    BeWorkload workload = {sizeof workload, "zeros", .describe = describe};
    BeVariant variant = {sizeof variant, "zeros", "mine", BE_CPU, .run = run};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, &variant, 1);
}
"""
CPUS = len(os.sched_getaffinity(0))
BOUND, SHARED = "a CPU each, spread over the cores", "none, on shared CPUs"

if CPUS < 2:
    skip("needs two CPUs")


class Hosts(Case):
    def setUp(self):
        super().setUp()
        self.redirection = self.compile(REDIRECTION, "redirection.so")

    def facts(self, groups="0::/", files=None, links=(), **environment):
        root = self.folder / "root"
        shutil.rmtree(root, ignore_errors=True)
        mounts = root / "sys/fs/cgroup"
        texts = {mounts / name: text for name, text in (files or {}).items()}
        for path, text in {root / "proc/self/cgroup": groups, **texts}.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        for link, mount in links:
            (mounts / link).symlink_to(mount)
        environment |= {"IMITATION": str(root), "LD_PRELOAD": str(self.redirection)}
        environment |= {"ASAN_OPTIONS": "verify_asan_link_order=0"}
        return self.json("info", "--cpu-only", "--blas", "none", **environment)

    def test_a_quota_is_found_however_it_is_mounted(self):
        def quota(folder):
            return {f"{folder}/cpu.cfs_quota_us": 150000, f"{folder}/cpu.cfs_period_us": 100000}

        links = [("cpu", "cpu,cpuacct")]
        for system, layout in {
            "CentOS 7": ("4:cpuacct,cpu:/slurm/job", quota("cpu,cpuacct/slurm/job"), links),
            "a parent's": ("4:cpuacct,cpu:/slurm/job", quota("cpu,cpuacct/slurm"), links),
            "a container": ("4:cpuacct,cpu:/docker/1f", quota("cpu,cpuacct"), links),
            "no link": ("4:cpu,cpuacct:/job", quota("cpu,cpuacct/job")),
            "both versions": ("5:cpuset:/a\n4:cpu:/job\n0::/b", quota("cpu/job")),
            "version 2": ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}),
            "its root": ("0::/", {"cpu.max": "150000 100000"}),
        }.items():
            with self.subTest(system):
                facts = self.facts(*layout)
                found = facts["cpu_quota"], facts["threads"], facts["binding"]
                self.assertEqual(found, (1.5, 1, "none, under a quota"))
        another = self.facts("5:cpuset:/other\n4:cpu:/job", quota("cpu/other"))
        self.assertEqual((another["cpu_quota"], another["binding"]), ("none", BOUND))

    def test_a_memory_limit_is_found_through_its_link(self):
        files = {"blkio,memory/job/memory.limit_in_bytes": 2**28}
        facts = self.facts("3:memory,blkio:/job", files, [("memory", "blkio,memory")])
        self.assertEqual(facts["free_bytes"], 2**28)

    def test_a_weight_means_that_the_other_cpus_are_not_ours(self):
        for groups, file, usual in [
            ("0::/htcondor/slot1", "htcondor/slot1/cpu.weight", 100),
            ("4:cpu:/htcondor/slot1", "cpu/htcondor/slot1/cpu.shares", 1024),
        ]:
            for weight, threads, binding in [
                (400, 1, SHARED),
                (usual, 1, BOUND),
                (400, CPUS, BOUND),
            ]:
                with self.subTest(file=file, weight=weight, threads=threads):
                    facts = self.facts(groups, {file: weight}, OMP_NUM_THREADS=str(threads))
                    self.assertEqual(facts["binding"], binding)

    def test_a_job_binds_only_to_cpus_of_its_own(self):
        self.assertEqual(self.facts(_CONDOR_SLOT="slot1_2")["binding"], SHARED)
        for name in ("SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "PBS_NUM_PPN", "LSB_DJOB_NUMPROC"):
            with self.subTest(name):
                self.assertEqual(self.facts(**{name: str(CPUS - 1)})["binding"], SHARED)
                self.assertEqual(self.facts(**{name: str(CPUS)})["binding"], BOUND)

    def test_the_workers_of_a_blas_get_every_cpu(self):
        blas = self.compile(WATCHFUL_BLAS, "watchful.so")
        ask = ["ask", "dot", "--size", 4096, "--budget", "0.05s", "--cpu-only", "--blas", blas]
        for binding in ({}, {"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}):
            with self.subTest(binding):
                said = self.breakeven(*ask, **binding).stderr.splitlines()
                masks = [line for line in said if line.startswith("mask of")]
                self.assertGreater(len(masks), 1)
                self.assertEqual(set(masks), {f"mask of {CPUS}"})

    def test_threads_that_a_plugin_starts_get_every_cpu(self):
        plugin = self.compile(WATCHFUL_PLUGIN, "watchful.so", flags=["-fopenmp"])
        flags = ["--size", 16, "--threads", 2, "--budget", "0.2s", "--cpu-only"]
        said = self.breakeven("ask", "--plugin", plugin, *flags).stderr.splitlines()
        masks = {line for line in said if line.startswith("masks of")}
        self.assertEqual(masks - {f"masks of {CPUS} and {CPUS}"}, {f"masks of {CPUS} and 1"})


unittest.main()
