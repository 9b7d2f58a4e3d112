"""Each BLAS and LAPACK gets our integers, our threads and this processor's kernels.

.ci/tools unpacks the Debian packages that these need. MKL is tried if $MKL_FILE names its
libmkl_rt.so. Neither Debian 12 nor conda-forge has FlexiBLAS, so that is imitated.
"""

import ctypes.util
import json
import os
import shutil
import subprocess
import unittest

from blackbox import BUILD, Case, rows_of
from unpacked import UNPACKED

MKL, OPENBLAS = os.environ.get("MKL_FILE"), ctypes.util.find_library("openblas")
FOLDER = UNPACKED / f"usr/lib/{os.uname().machine}-linux-gnu"
LAPACK, BLIS, WIDE = FOLDER / "lapack", FOLDER / "blis-pthread", FOLDER / "openblas64-pthread"
HAS_BLIS = BLIS.exists() and LAPACK.exists()
OVER_BLIS = {"LD_LIBRARY_PATH": f"{LAPACK}:{BLIS}"}
PLAIN_BUILD = not os.environ.get("SANITIZED")
QEMU = os.uname().machine == "x86_64" and PLAIN_BUILD and shutil.which("qemu-x86_64")
CPUS = len(os.sched_getaffinity(0))
# It has the names that FlexiBLAS exports for threads, over the routines of the reference LAPACK.
FLEXIBLAS = """
#include <stdio.h>
void flexiblas_set_num_threads(int count) { fprintf(stderr, "FlexiBLAS has %d threads\\n", count); }
void MKL_Set_Num_Threads(int count) { flexiblas_set_num_threads(count); }
void openblas_set_num_threads(int count) { flexiblas_set_num_threads(count); }
int flexiblas_current_backend(char *name, size_t room) { return snprintf(name, room, "NETLIB"); }
"""
# Preloaded, it names the file whose code each new thread runs.
THREAD_TELLER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int pthread_create(void *thread, void *attributes, void *code, void *argument) {
    Dl_info place;
    if (dladdr(code, &place))
        fprintf(stderr, "a thread of %s\\n", place.dli_fname);
    int (*real)(void *, void *, void *, void *) = dlsym(RTLD_NEXT, "pthread_create");
    return real(thread, attributes, code, argument);
}
"""
# A BLIS that was built with its generic kernel alone.
GENERIC_BLIS = """
#include <stdlib.h>
void bli_init(void) { if (getenv("BLIS_ARCH_TYPE")) abort(); }
int bli_arch_query_id(void) { return 1; }
const char *bli_arch_string(int id) { return id ? "generic" : "haswell"; }
void cblas_sgemm(void) {}
void cblas_dgemm(void) {}
void cblas_sdot(void) {}
void cblas_ddot(void) {}
"""
LAYER_TELLER = """
#include <stdio.h>
#include <stdlib.h>
static char layer[64];
__attribute__((constructor)) static void look(void) {
    snprintf(layer, sizeof layer, "%s %s %s", getenv("MKL_THREADING_LAYER"),
             getenv("MKL_INTERFACE_LAYER"), getenv("MKL_DYNAMIC"));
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


def openblas_tells_of_its_workers():
    library = ctypes.CDLL(OPENBLAS)
    return hasattr(library, "openblas_getaffinity") and library.openblas_get_parallel() == 1


class Libraries(Case):
    def test_mkl_gets_our_openmp_our_integers_and_whole_teams(self):
        blas = self.compile(LAYER_TELLER, "teller.so")
        for given in (
            {},
            {"MKL_THREADING_LAYER": "intel", "MKL_INTERFACE_LAYER": "ILP64"},
            {"MKL_THREADING_LAYER": "SEQUENTIAL", "MKL_DYNAMIC": "TRUE"},
        ):
            with self.subTest(given):
                facts = self.json("info", "--cpu-only", "--blas", blas, **given)
                self.assertEqual(facts["blas"], "GNU LP64 FALSE")

    @unittest.skipUnless(MKL, "needs MKL_FILE")
    def test_mkl_solves_on_all_its_threads_whatever_the_environment_says(self):
        line = ["check", "solve", "--size", 300, "--quick", "--cpu-only", "--threads", CPUS + 1]
        given = {"MKL_INTERFACE_LAYER": "ILP64", "MKL_THREADING_LAYER": "SEQUENTIAL"}
        said = self.breakeven(*line, "--blas", MKL, MKL_VERBOSE="1", MKL_NUM_THREADS="1", **given)
        self.assertRegex(said.stdout, rf"DGETRF\(300,300,.* Dyn:0 .*NThr:{CPUS + 1}\b")

    @unittest.skipUnless(WIDE.exists(), "needs libopenblas64 from .ci/tools")
    def test_64_bit_integers_are_refused(self):
        for name in ("libopenblas64.so.0", "libblas64.so.3", "liblapack64.so.3"):
            with self.subTest(name):
                said = self.breakeven("ask", "solve", "--blas", WIDE / name, status=2).stderr
                self.assertIn("64-bit integers", said)

    @unittest.skipUnless(WIDE.exists(), "needs libopenblas64 from .ci/tools")
    def test_64_bit_integers_under_a_usual_name_are_passed_over(self):
        (self.folder / "libopenblasp.so.0").symlink_to(WIDE / "libopenblas64.so.0")
        facts = self.json("info", "--cpu-only", LD_LIBRARY_PATH=str(self.folder))
        self.assertNotIn("openblas64", facts.get("blas_file", ""))

    def solvers(self, *flags, **environment):
        """What was said, and each variant with the threads on which it gave the right answer."""
        line = ["ask", "solve", "--size", 4, "--cpu-only", "--threads", 2, "--budget", "3s"]
        said = self.breakeven(*line, "--out", "out", *flags, **environment).stderr
        rows = rows_of(self.folder / "out/timings.csv")
        return said, {(row["variant"], row["threads"]) for row in rows if row["status"] == "ok"}

    @unittest.skipUnless(LAPACK.exists(), "needs the reference LAPACK from .ci/tools")
    def test_flexiblas_is_found_and_given_threads(self):
        over = ["-xnone", "-Wl,--no-as-needed", LAPACK / "liblapack.so.3", f"-Wl,-rpath,{LAPACK}"]
        flexiblas = self.compile(FLEXIBLAS, "libflexiblas.so.3", flags=over)
        facts = self.json("info", "--cpu-only", "--blas", flexiblas)
        self.assertEqual(facts["blas"], "FlexiBLAS over NETLIB")
        said, right = self.solvers(LD_LIBRARY_PATH=str(self.folder))
        self.assertLessEqual({("lapack", "1"), ("lapack", "2")}, right)
        self.assertIn("FlexiBLAS has 1 threads", said)
        self.assertIn("FlexiBLAS has 2 threads", said)

    @unittest.skipUnless(HAS_BLIS and PLAIN_BUILD, "needs BLIS and LAPACK from .ci/tools")
    def test_blis_gets_its_threads_under_any_name(self):
        teller = str(self.compile(THREAD_TELLER, "teller.so"))
        cases = {
            "solve": ["solve", "--size", 400, "--blas", OPENBLAS or LAPACK / "liblapack.so.3"],
            "matmul": ["matmul", "--size", 400, "--blas", BLIS / "libblas.so.3"],
        }
        for name, case in cases.items():
            for threads, given in [(1, {"BLIS_IC_NT": "2"}), (2, {})]:
                with self.subTest(name, threads=threads):
                    line = ["check", *case, "--dtype", "f64", "--quick", "--threads", threads]
                    done = self.breakeven(
                        *line, "--cpu-only", LD_PRELOAD=teller, **OVER_BLIS, **given
                    )
                    self.assertEqual(f"a thread of {BLIS}" in done.stderr, threads > 1)

    @unittest.skipUnless(HAS_BLIS and MKL and PLAIN_BUILD, "needs BLIS, LAPACK and MKL_FILE")
    def test_beside_mkl_blis_runs_only_on_the_threads_that_it_started_with(self):
        rows = self.solvers("--blas", MKL, **OVER_BLIS)[1]
        self.assertEqual({threads for name, threads in rows if name == "lapack"}, {"2"})

    def kernels_on_a_new_model(self, blas, model="model=250", **environment):
        line = [QEMU, "-cpu", f"Haswell,{model}"]
        line += [BUILD / "breakeven", "info", "--cpu-only", "--blas", blas, "--format", "json"]
        said = subprocess.run(
            line, env={**os.environ, **environment}, capture_output=True, check=True
        )
        facts = json.loads(said.stdout)
        return facts.get("blas_replaced_kernel"), facts["blas_kernel"]

    @unittest.skipUnless(QEMU and OPENBLAS, "needs qemu-x86_64 and OpenBLAS")
    def test_openblas_uses_avx2_on_a_processor_that_it_does_not_know(self):
        self.assertEqual(self.kernels_on_a_new_model(OPENBLAS)[1], "Haswell")
        named = self.kernels_on_a_new_model(OPENBLAS, OPENBLAS_CORETYPE="Nehalem")
        self.assertEqual(named, (None, "Nehalem"))

    @unittest.skipUnless(QEMU and HAS_BLIS, "needs qemu-x86_64, and BLIS from .ci/tools")
    def test_blis_uses_avx2_on_a_processor_that_it_does_not_know(self):
        kernels = self.kernels_on_a_new_model(
            BLIS / "libblis.so.4", "vendor=AuthenticAMD,family=40"
        )
        self.assertEqual(kernels, ("generic", "haswell"))

    def test_a_blis_with_one_kernel_keeps_it(self):
        done = self.json("info", "--cpu-only", "--blas", self.compile(GENERIC_BLIS, "blis.so"))
        self.assertEqual(done["blas_kernel"], "generic")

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
