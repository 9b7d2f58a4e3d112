"""`watch` sees each library call once, in its shape, whoever makes it and under whatever name."""

import ctypes.util
import shutil
import subprocess
import unittest

from blackbox import PYTHON, debian_has, rows_of, skip
from watch_case import OPENBLAS, WatchCase, counts

if not OPENBLAS:
    skip("needs OpenBLAS")
FFTW, LAPACKE = map(ctypes.util.find_library, ("fftw3", "lapacke"))
HAS_SCIPY = debian_has("scipy")

ALGEBRA = """
#include <complex.h>
#define I_(n) &(int){n}
#define D_(x) &(double){x}
void cblas_dgemv(int, int, int, int, double, double *, int, double *, int, double, double *, int);
void cblas_dtrsm(int, int, int, int, int, int, int, double, double *, int, double *, int);
float cblas_sdot(int, float *, int, float *, int);
double ddot_();
double complex zdotu_();
static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static void fill(int n) {
    for (int i = 0; i < n * n; i++) A[i] = i % (n + 1) ? 1. / (1 + i / n + i % n) : n;
}
int main(void) {
    int info, pivots[999], found, keys[5] = {3, 1, 2, 5, 4};
    double asked;
    fill(99);
    for (int i = 0; i < 9999; i++) B[i] = i % 7;
    for (int i = 0; i < 5; i++) product(30, 20, 10);
    dgemm_("N", "T", I_(7), I_(8), I_(9), D_(1), A, I_(7), B, I_(8), D_(2), C, I_(7), 1, 1);
    cblas_zgemm(101, 111, 111, 4, 5, 6, (double[]){1, 1}, A, 6, B, 5, (double[]){0, 0}, C, 5);
    cblas_dgemv(101, 111, 50, 40, 1, A, 40, B, 1, 0.5, C, 1);
    dsyrk_("U", "N", I_(12), I_(13), D_(1), A, I_(12), D_(0), C, I_(12), 1, 1);
    cblas_dtrsm(101, 142, 121, 111, 132, 3, 6, 1, A, 6, B, 6);
    printf("%a %a\\n", ddot_(I_(77), A, I_(1), B, I_(1)),
           cblas_sdot(3, (float[]){1, 2, 3}, 1, (float[]){4, 5, 6}, 1));
    double complex z = zdotu_(I_(9), A, I_(1), B, I_(1));
    printf("%a %a\\n", creal(z), cimag(z));
    fill(60), dgesv_(I_(60), I_(2), A, I_(60), pivots, B, I_(60), &info);
    fill(61), dpotrf_("L", I_(61), A, I_(61), &info, 1);
    for (int asks = 1; asks >= 0; asks--)
        fill(62), dsyevr_("V", "A", "L", I_(62), A, I_(62), D_(0), D_(0), I_(0), I_(0),
                          D_(0), &found, B, C, I_(62), pivots, asks ? &asked : B + 99,
                          I_(asks ? -1 : 9999), pivots + 200, I_(700), &info, 1, 1, 1);
    printf("%d %a %a\\n", found, B[0], C[5]);
    fill(20), dgeqrf_(I_(20), I_(20), A, I_(20), B, C, I_(999), &info);
    qsort(keys, 5, sizeof *keys, by_value);
    printf("%d %a\\n", keys[0], A[7]);
}
"""

TRANSFORMS = """
#include <stddef.h>
static double in[1 << 16], out[1 << 16];
void *fftw_plan_dft_1d(), *fftw_plan_dft_r2c_2d(), *fftw_plan_many_dft(), *fftw_plan_guru64_dft();
int main(void) {
    void *plans[] = {
        fftw_plan_dft_1d(100, in, out, -1, 64), fftw_plan_dft_r2c_2d(20, 30, in, out, 64),
        fftw_plan_many_dft(1, (int[]){16}, 9, in, NULL, 1, 16, out, NULL, 1, 16, -1, 64),
        fftw_plan_guru64_dft(2, (long[]){4, 5, 5, 5, 1, 1}, 1, (long[]){3, 20, 20},
                             in, out, -1, 64), NULL};
    dfftw_plan_dft_2d_(&plans[4], &(int){6}, &(int){7}, in, out, &(int){-1}, &(int){64});
    for (int i = 0; i < 4; i++)
        for (int times = 0; times <= i; times++) fftw_execute(plans[i]);
    fftw_execute_dft(plans[0], out, in);
    dfftw_execute_(&plans[4]);
}
"""

# Each has the right name and arguments, and does only what `watch` reads back.
STAND_INS = """
void dgemv_() {} void cblas_dgemv() {} void dgesvd_() {} void dgemm_() {}
void dsyevr_(char *job, char *range, char *part, int *n, void *a, int *lda, void *vl, void *vu,
             int *first, int *last, void *tolerance, int *found) {
    *found = *range == 'I' ? *last - *first + 1 : 7;
}
"""

JOBS = """
#define I_(n) &(int){n}
static double x[1], zero;
void cblas_dgemv(int, int, int, int, double, double *, int, double *, int, double, double *, int);
static void eigen(char *job, char *range, int n, int last) {
    dsyevr_(job, range, "L", &n, x, &n, x, x, I_(1), &last, x, I_(0), x, x, &n, x, x, I_(9));
}
static void svd(char *left, char *right, int m, int n) {
    dgesvd_(left, right, &m, &n, x, &m, x, x, &m, x, &n, x, I_(9));
}
int main(void) {
    dgemv_("t", I_(50), I_(4), x, x, I_(50), x, I_(1), &zero, x, I_(1));
    cblas_dgemv(101, 112, 60, 5, 1, x, 5, x, 1, 0, x, 1);
    eigen("V", "I", 30, 3), eigen("V", "V", 31, 0), eigen("N", "I", 32, 3), eigen("V", "I", 33, 33);
    svd("N", "S", 90, 10), svd("S", "N", 91, 10), svd("N", "N", 92, 10), svd("S", "A", 93, 10);
    svd("S", "A", 10, 94);
}
"""

CALLER = """
void work(int n) {
    dgemm_("N", "N", &n, &n, &n, &n, &n, &n, &n, &n, &(double){0}, &n, &n);
    __asm__("nop");
}
void in_region(void (*work)(int), int n) {
#pragma omp parallel num_threads(1)
    work(n);
}
"""

HOST = """
#include <dlfcn.h>
int main(int count, char **files) {
    void (*first)(int) = dlsym(dlopen(files[1], RTLD_NOW), "work");
    for (int i = 1; i < count; i++) {
        void *library = dlopen(files[i], RTLD_NOW);
        ((void (*)(int))dlsym(library, "work"))(i);
        if (i == 2) ((void (*)())dlsym(library, "in_region"))(first, 9);
        if (i > 1) dlclose(library);
    }
}
"""

PRIVATE = """
#include <dlfcn.h>
#include <stdio.h>
extern void sgemm_(void) __attribute__((weak));
int main(int count, char **files) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
        double (*narrow)(int *) = dlsym(library, "ddot_");
        double (*wide)(long) = dlsym(library, "scipy_cblas_ddot64_");
        printf("%g %g ", narrow(&i), wide(5000000000L));
    }
    printf("%d", sgemm_ != 0);
}
"""

NUMPY = """
import numpy as np, scipy.linalg as sl
x = np.random.default_rng(1).random((90, 40))
for _ in range(3):
    c = x.T @ x
    w, v = np.linalg.eigh(c)
    y = x @ v
u = (x @ w).sum() + np.linalg.solve(c, w).sum() + np.linalg.cholesky(c).sum()
u += np.linalg.svd(x)[1].sum() + np.linalg.svd(x, full_matrices=False)[1].sum()
u += sl.eigh(c[:30, :30])[0].sum()
print((u + sl.lu_factor(c[:20, :20])[0].sum()).hex())
"""

FORTRAN = """program model
  integer step
  double precision a(40, 30), b(30, 20), c(40, 20)
  a = 1; b = 2
  do step = 1, 4
    call dgemm('N', 'N', 40, 20, 30, 1d0, a, 40, b, 30, 0d0, c, 40)
    !$omp parallel do
    do j = 1, 20
      b(:, j) = b(:, j) + c(1, j) / 1000
    end do
  end do
  print *, c(3, 3)
end
"""


class Calls(WatchCase):
    def unchanged(self, *command):
        """The counts, of a program that printed what it prints unwatched."""
        answer = self.watch(*command)
        alone = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertEqual(self.done.stdout, alone)
        return answer

    def expect(self, answer, wanted):
        self.assertEqual({name: counts(answer)[name] for name in wanted}, wanted)

    def test_blas_lapack_and_qsort_however_they_are_bound(self):
        once = "dgemm 7x8x9,zgemm 4x5x6,dgemv 50x40,dsyrk 12x13,dtrsm 3x6,ddot 77,sdot 3,zdotu,"
        once += "dgesv 60x2,dpotrf 61,dsyevr 62,dgeqrf,qsort 5"
        wanted = dict.fromkeys(once.split(","), 1)
        for flags in ([], ["-fno-plt", "-Wl,-z,now"], ["-fno-pie", "-no-pie"]):
            answer = self.unchanged(self.with_blas(ALGEBRA, *flags))
            self.assertEqual(counts(answer), {"dgemm 30x20x10": 5, **wanted})
        moved = {
            f"{site['name']} {site['shape']}": (site["bytes_in"], site["bytes_out"])
            for site in answer["sites"]
        }
        for name, numbers in {
            "dgemm 30x20x10": (300 + 200, 600),
            "dgemm 7x8x9": (63 + 72 + 56, 56),
            "zgemm 4x5x6": (2 * (24 + 30), 2 * 20),
            "dgemv 50x40": (2000 + 40 + 50, 50),
            "dtrsm 3x6": (36 + 18, 18),
        }.items():
            self.assertEqual(moved[name], tuple(8 * count for count in numbers), name)

    def test_transposes_ranges_and_jobs_change_the_shape_and_the_bytes(self):
        answer = self.watch(self.build(JOBS, self.compile(STAND_INS, "libstandin.so")))
        moved = {
            f"{site['name']} {site['shape']}": (site["bytes_in"] / 8, site["bytes_out"] / 8)
            for site in answer["sites"]
            if site["kind"] == "library"
        }
        wanted = {
            "dgemv 4x50": (200 + 50, 4),
            "dgemv 5x60": (300 + 60, 5),
            "dsyevr 30 values=3": (30**2, 30 * 3),
            "dsyevr 31 values=some": (31**2, 31 * 7),
            "dsyevr 32 values=3 vectors=no": (32**2, 3),
            "dsyevr 33": (33**2, 33**2),
            "dgesvd 90x10 vectors=right": (900, 100),
            "dgesvd 91x10 vectors=left": (910, 910),
            "dgesvd 92x10 vectors=no": (920, 10),
            "dgesvd 93x10": (930, 930 + 100),
            "dgesvd 10x94 vectors=all": (940, 100 + 94**2),
        }
        self.assertEqual(moved, wanted)

    def test_a_call_belongs_to_the_package_that_made_it(self):
        blas, files = self.compile(STAND_INS, "libstandin.so"), []
        for name in ("numpy/_core/_multiarray_umath", "sklearn/cluster/_k", "torch/lib/libtorch"):
            (self.folder / "site-packages" / name).parent.mkdir(parents=True)
            flags = ["-w", "-fopenmp", "-xnone", blas]
            files.append(self.compile(CALLER, f"site-packages/{name}.so", flags=flags))
        answer = self.watch(self.build(HOST, "-ldl"), *files, OPENBLAS_NUM_THREADS="1")
        calls = [site for site in answer["sites"] if site["name"] == "dgemm"]
        self.assertEqual(
            {site["shape"][0]: site["package"] for site in calls},
            {"1": "NumPy", "2": "scikit-learn", "9": "scikit-learn", "3": "PyTorch"},
        )
        by_numpy = [
            row["shape"] for row in rows_of(self.out / "sites.csv") if row["by_numpy"] == "1"
        ]
        self.assertEqual(by_numpy, ["1x1x1"])
        self.assertEqual(rows_of(self.out / "program.csv")[0]["sklearn"], "1")

    @unittest.skipUnless(LAPACKE, "needs LAPACKE")
    def test_lapacke(self):
        source = """int LAPACKE_dsyevd(int, char, char, int, double *, int, double *);
            int main(void) { LAPACKE_dsyevd(101, 'N', 'U', 33, A, 33, B);
                             LAPACKE_dsyevd(101, 'V', 'U', 33, A, 33, B); }"""
        answer = self.watch(self.with_blas(source, f"-l:{LAPACKE}"))
        self.assertEqual(counts(answer), {"dsyevd 33 vectors=no": 1, "dsyevd 33": 1})
        moved = {site["shape"]: site["bytes_out"] for site in answer["sites"] if site["shape"]}
        self.assertEqual(moved, {"33 vectors=no": 33 * 8, "33": 33 * 33 * 8})

    @unittest.skipUnless(FFTW, "needs FFTW")
    def test_fftw(self):
        found = counts(self.watch(self.build(TRANSFORMS, f"-l:{FFTW}")))
        shapes = {"100": 2, "20x30": 2, "16 batch=9": 3, "4x5 batch=3": 4, "7x6": 1}
        self.assertEqual(
            found,
            {"fftw_plan": 5} | {f"fftw_execute {shape}": calls for shape, calls in shapes.items()},
        )

    def test_two_private_libraries_stay_apart_and_a_weak_symbol_absent(self):
        source = "double ddot_(int *n) {{ return {0}; }}"
        source += "double scipy_cblas_ddot64_(long n) {{ return {0}.5; }}"
        files = [self.compile(source.format(number), f"blas{number}.so") for number in (1, 2)]
        answer = self.unchanged(self.build(PRIVATE, "-ldl"), *files)
        self.assertEqual(self.done.stdout, "1 1.5 2 2.5 0")
        self.assertEqual(counts(answer), {"ddot 1": 1, "ddot 2": 1, "ddot 5000000000": 2})

    def test_any_number_of_shapes_takes_bounded_room(self):
        source = "int main(void) { for (int i = 0; i < 40000; i++)"
        source += "product(1 + i % 50, 1 + i / 50 % 40, 1 + i / 2000); }"
        answer = self.watch(self.with_blas(source))
        self.assertEqual(sum(counts(answer).values()), 40000)
        self.assertLess(len(counts(answer)), 1100)
        self.assertTrue(any(name.startswith("dgemm about ") for name in counts(answer)))

    @unittest.skipUnless(HAS_SCIPY, "needs Debian's SciPy")
    def test_numpy_and_scipy(self):
        wanted = {
            "dsyrk 40x90": 3,
            "dsyevd 40": 3,
            "dgemm 90x40x40": 3,
            "dgesv 40x1": 1,
            "dpotrf 40": 1,
        }
        wanted |= {"dgesdd 90x40": 1, "dgesdd 90x40 vectors=all": 1}
        wanted |= {"dsyevr 30": 1, "dgetrf 20x20": 1, "dgemv 90x40": 1}
        answer = self.unchanged(PYTHON, "-c", NUMPY)
        self.expect(answer, wanted)
        (full,) = (site for site in answer["sites"] if "vectors=all" in (site["shape"] or ""))
        self.assertEqual((full["bytes_out"], full.get("gpu_s")), (8 * (90**2 + 40**2), None))
        self.assertIn("CuPy", answer["basis"])

    @unittest.skipUnless(HAS_SCIPY, "needs Debian's SciPy")
    def test_importing_cupy_is_timed_where_python_has_it(self):
        (self.folder / "site").mkdir()
        (self.folder / "site/cupy.py").write_text(
            "import signal, time; time.sleep(0.3)\n"
            "assert signal.alarm(20) and not signal.pthread_sigmask(signal.SIG_BLOCK, [])"
        )
        (self.folder / "cupy.py").write_text("open('ran', 'w')")
        code = "import numpy; a = numpy.ones((300, 300)); a @ (a + 1)"

        def timed(name, **environment):
            self.breakeven(
                "watch",
                "--cpu-only",
                "--budget=1ms",
                "--out",
                name,
                "--",
                PYTHON,
                "-c",
                code,
                **environment,
            )
            return rows_of(self.folder / name / "program.csv")[0]["cupy_import_s"]

        self.assertGreaterEqual(float(timed("with", PYTHONPATH=str(self.folder / "site"))), 0.3)
        self.assertEqual(timed("without"), "")
        self.assertEqual([*self.folder.glob("ran"), *self.folder.glob("site/__pycache__")], [])

    @unittest.skipUnless(shutil.which("Rscript"), "needs R")
    def test_r(self):
        code = "set.seed(1); x <- matrix(runif(3600), 90);"
        code += "for (i in 1:3) c <- crossprod(x); e <- eigen(c);"
        code += "print(sum(x %*% e$vectors) + sum(solve(c, e$values)) + sum(chol(c)), digits = 17)"
        wanted = {
            "dsyrk 40x90": 3,
            "dsyevr 40": 1,
            "dgemm 90x40x40": 1,
            "dgesv 40x1": 1,
            "dpotrf 40": 1,
        }
        answer = self.unchanged("Rscript", "-e", code)
        self.expect(answer, wanted)
        self.assertNotIn("CuPy", answer["basis"] or "")

    @unittest.skipUnless(shutil.which("octave-cli"), "needs Octave")
    def test_octave(self):
        code = "x = hilb(90)(:, 1:40); for i = 1:3 y = x * ones(40, 7); f = fft(y); end;"
        code += "e = eig(x' * x); printf('%.17g', abs(sum(f(:))) + sum(e))"
        wanted = {"dgemm 90x7x40": 3, "fftw_execute 90 batch=7": 3, "dsyrk 40x90": 1}
        wanted["dsyev 40 vectors=no"] = 1
        self.expect(self.unchanged("octave-cli", "--norc", "--no-history", "--eval", code), wanted)

    @unittest.skipUnless(shutil.which("gfortran"), "needs gfortran")
    def test_fortran(self):
        answer = self.unchanged(
            self.build(FORTRAN, "-fopenmp", f"-l:{OPENBLAS}", name="model.f90", compiler="gfortran")
        )
        self.expect(answer, {"dgemm 40x20x30": 4})
        self.assertEqual(counts(answer, "region"), {"model.f90:7": 4})


if __name__ == "__main__":
    unittest.main()
