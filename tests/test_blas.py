"""MKL and OpenBLAS beside our OpenMP. MKL is tried if $MKL_FILE names its libmkl_rt.so."""

import ctypes.util
import os
import unittest

from blackbox import Case

MKL, OPENBLAS = os.environ.get("MKL_FILE"), ctypes.util.find_library("openblas")
CPUS = len(os.sched_getaffinity(0))
LAYER_TELLER = """
#include <stdio.h>
#include <stdlib.h>
static char layer[64];
__attribute__((constructor)) static void look(void) {
    snprintf(layer, sizeof layer, "%s", getenv("MKL_THREADING_LAYER"));
}
void MKL_Get_Version_String(char *text, int room) { snprintf(text, room, "%s", layer); }
void cblas_sgemm(void) {}
void cblas_dgemm(void) {}
void cblas_sdot(void) {}
void cblas_ddot(void) {}
"""
# As a plug-in, it is loaded after the BLAS. It asks for the mask of OpenBLAS's first worker.
MASK_TELLER = """
#define _GNU_SOURCE
#include <breakeven.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
static const char *run(const BeCall *call) { return "it is only listed"; }
BE_PLUGIN(registrar) {
    void *library = dlopen(getenv("WATCHED"), RTLD_NOW);
    int (*get_mask)(int, size_t, cpu_set_t *) = dlsym(library, "openblas_getaffinity");
    cpu_set_t mask;
    if (get_mask && get_mask(0, sizeof mask, &mask) == 0)
        fprintf(stderr, "the worker has %d CPUs\\n", CPU_COUNT(&mask));
    BeVariant unused = {sizeof unused, "dot", "unused", BE_CPU, BE_F32, .run = run};
    registrar->add_variants(registrar, &unused, 1);
}
"""

for name in list(os.environ):
    if name.startswith(("OMP_", "GOMP_", "OPENBLAS_NUM", "MKL_THREADING")):
        del os.environ[name]


def openblas_tells_of_its_workers():
    library = ctypes.CDLL(OPENBLAS)
    return hasattr(library, "openblas_getaffinity") and library.openblas_get_parallel() == 1


class Libraries(Case):
    def test_mkl_is_kept_from_a_second_openmp(self):
        blas = self.compile(LAYER_TELLER, "teller.so")
        for given, used in [(None, "GNU"), ("", "GNU"), ("intel", "GNU"), ("TBB", "TBB")]:
            with self.subTest(given):
                layer = {} if given is None else {"MKL_THREADING_LAYER": given}
                facts = self.json("info", "--cpu-only", "--blas", blas, **layer)
                self.assertEqual(facts["blas"], used)

    def test_a_file_with_lapack_alone_leaves_the_products_to_the_usual_blas(self):
        usual = self.json("info", "--cpu-only")["blas"]
        lapack = self.compile("void dgetrf_(void) {}", "lapack.so")
        self.assertEqual(self.json("info", "--cpu-only", "--blas", lapack)["blas"], usual)
        neither = self.compile("void other(void) {}", "other.so")
        self.assertIn("it lacks cblas", self.breakeven("info", "--blas", neither, status=2).stderr)

    @unittest.skipUnless(MKL, "needs MKL_FILE")
    def test_mkls_threaded_products_are_right(self):
        line = ["check", "matmul", "--shape", "300x200x900", "--cpu-only", "--threads", 2]
        for layer in ({}, {"MKL_THREADING_LAYER": "INTEL"}):
            with self.subTest(layer):
                rows = self.json(*line, "--blas", MKL, **layer)
                self.assertEqual({row["failed"] for row in rows}, {0})

    @unittest.skipUnless(
        CPUS > 1 and OPENBLAS and openblas_tells_of_its_workers(),
        "needs two CPUs, and an OpenBLAS with threads of its own",
    )
    def test_openblas_workers_get_every_cpu(self):
        line = ["list", "--blas", OPENBLAS, "--plugin", self.compile(MASK_TELLER, "teller.so")]
        for binding in ({"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}):
            with self.subTest(binding):
                said = self.breakeven(*line, WATCHED=OPENBLAS, **binding).stderr
                self.assertIn(f"the worker has {CPUS} CPUs", said)


unittest.main()
