"""What `watch` tells a script's author, from recordings with the real packages' names."""

import html
import re
import shlex
import shutil
import unittest

from blackbox import NO_GPU, ROOT, rows_of, write_rows
from imagined import SWEEPS, Machine
from watch_case import WatchCase

ENV = "/home/ada/envs/sklearn"
PACKAGES = f"{ENV}/lib/python3.12/site-packages"
SO = ".cpython-312-x86_64-linux-gnu.so"
NUMPY = f"{PACKAGES}/numpy/_core/_multiarray_umath{SO}"
SPARSE = f"{PACKAGES}/scipy/sparse/_sparsetools{SO}"
LLOYD = f"{PACKAGES}/sklearn/cluster/_k_means_lloyd{SO}"
TORCH, XGBOOST = f"{ENV}/lib/libtorch_cpu.so", f"{ENV}/lib/libxgboost.so"
OPENBLAS = "/usr/lib/x86_64-linux-gnu/openblas-pthread/libopenblasp-r0.3.21.so"
SITE = "kind name shape library caller calls cpu_s bytes_in bytes_out new_bytes_in new_bytes_out"
SITE += " operation dtype problem factor by_numpy"
SORTS = ("sort", "dtype=u32", "size", [2**10, 2**20], lambda n: (800 * n, 8 * n))
SECONDS = r"([\d.]+) (m?)s"


def site(kind, name, library, cpu_s, **more):
    given = {"kind": kind, "name": name, "library": library, "cpu_s": cpu_s, "calls": 1, **more}
    return dict.fromkeys(SITE.split(), "") | {"by_numpy": 0} | given


def sampled(library, cpu_s, name=None):
    """With no name, as in a stripped file."""
    return site("other", name or library.rpartition("/")[2], library, cpu_s, calls=0)


def call(name, shape, calls, cpu_s, caller=NUMPY, library=OPENBLAS, operation="product"):
    moved = 8 * calls * int(shape.split("x")[0]) ** min(2, 1 + shape.count("x"))
    more = {"shape": shape, "problem": shape, "calls": calls, "caller": caller, "factor": 1}
    more |= {"bytes_in": 2 * moved, "bytes_out": moved, "operation": operation}
    more |= {"new_bytes_in": 2 * moved, "new_bytes_out": moved, "by_numpy": int(caller == NUMPY)}
    return site("library", name, library, cpu_s, dtype="f32" if name[0] == "s" else "f64", **more)


PYTHON = sampled(f"{ENV}/bin/python3.12", 1, "_PyEval_EvalFrameDefault")
DOTS = call("ddot", "490000", 1800, 1, operation="dot-product")
MATVEC = "void csr_matvec<int, double>(int, int, int const*)"
PREDICT = "void xgboost::common::ParallelFor<unsigned long, xgboost::predictor::(anonymous name"
LAYERS = [call("sgemm", "1024x512x784", 400, 8, TORCH, f"{ENV}/lib/libmkl_rt.so.3")]
K_MEANS = [call("dgemm", "64x64x64", 90000, 4), call("sgemm", "64x256x50", 30000, 4.1, LLOYD)]
# The sites; the package with the most time; what the first advice says; the first `ask` command.
SCRIPTS = [
    (
        [sampled(f"{PACKAGES}/numpy/fft/_pocketfft_umath{SO}", 6), sampled(NUMPY, 2, "DOUBLE_add")],
        ("NumPy", "import cupy as np", "ask fft "),
    ),
    ([sampled(NUMPY, 8, "DOUBLE_exp_X86_V4")], ("NumPy", "CuPy", "ask map ")),
    ([sampled(NUMPY, 8, "DOUBLE_pairwise_sum")], ("NumPy", "CuPy", "ask reduce ")),
    ([sampled(NUMPY, 8, "void sort_n_vec<zmm_vector<double>")], ("NumPy", "CuPy", "ask sort ")),
    ([sampled(NUMPY, 8)], ("NumPy", "CuPy", "ask map ")),
    ([sampled(SPARSE, 8, MATVEC)], ("SciPy", "cupyx.scipy", "ask spmv ")),
    ([sampled(SPARSE, 7), DOTS], ("SciPy", "cupyx.scipy", "ask cg --size 490000 --dtype f64")),
    ([site("region", PREDICT, XGBOOST, 8)], ("XGBoost", 'device="cuda"', "ask tree ")),
    ([site("region", "libxgboost.so+0x39", XGBOOST, 8)], ("XGBoost", 'device="cuda"', "ask tree ")),
    (
        [site("region", "dnnl::impl::parallel(int)", TORCH, 8)],
        ("PyTorch", '.to("cuda")', "ask conv "),
    ),
    (
        [sampled("", 7, "code in no file"), sampled(TORCH, 1)],
        ("PyTorch", '.to("cuda")', "ask conv "),
    ),
    (
        LAYERS,
        ("PyTorch", '.to("cuda")', "ask matmul --shape 1024x512x784 --dtype f32"),
    ),
    (
        [sampled(f"{PACKAGES}/pandas/_libs/algos{SO}", 5), sampled(NUMPY, 3, "mapiter_get")],
        ("pandas", "`python -m cudf.pandas job.py`", None),
    ),
    (
        K_MEANS,
        ("scikit-learn", "`python -m cuml.accel job.py`", None),
    ),
    ([sampled(f"{PACKAGES}/shapely/lib{SO}", 8)], ("shapely", "has a GPU mode", None)),
    ([sampled("/usr/lib/R/lib/libR.so", 8)], ("R", "Rprof", None)),
    ([{**PYTHON, "cpu_s": 8}], ("Python", "cProfile", None)),
]


class Advice(WatchCase):
    def setUp(self):
        super().setUp()
        self.machine = Machine(scatter=0, rounds=1, sweeps=[*SWEEPS[:2], SORTS])
        self.stored = self.machine.write(self.folder / "machine")
        self.recording = self.folder / "recording"
        self.recording.mkdir()

    def judge(self, *sites, **program):
        program = {"format": 1, "command": "python job.py", "wall_s": 10, "sampled": 1} | program
        write_rows(self.recording / "program.csv", [program | {"only_names": 1}])
        write_rows(self.recording / "sites.csv", sites)
        return self.json("watch", self.recording, "--machine", self.stored, **NO_GPU)

    def page(self):
        return html.unescape((self.recording / "watch.html").read_text())

    def test_a_packages_time_leads_to_its_own_route(self):
        asked = set()
        for sites, (package, route, command) in SCRIPTS:
            with self.subTest(package=package, command=command):
                answer = self.judge(PYTHON, *sites)
                self.assertEqual(answer["packages"][0]["name"], package)
                self.assertIn(route, answer["first"])
                self.assertEqual((answer["verdict"], answer["program_speedup"]), ("unknown", 1))
                self.assertNotRegex(self.page(), "breakeven try|MKL|/home/|/usr/|/tmp/")
                self.assertEqual(bool(answer["similar"]), bool(command))
                if command:
                    self.assertIn(command, answer["similar"][0]["command"])
                    asked.add(answer["similar"][0]["command"])
        for command in asked:
            self.breakeven(*shlex.split(command)[1:], "--cpu-only", "--budget=1ms")

    def test_the_range_of_gains_is_that_of_the_stored_curve(self):
        answer = self.judge(sampled(NUMPY, 8, "npy_quicksort"))
        gains = {}
        for size in (2**10, 2**20):
            cases = self.machine.cases("sort", "", size, 800 * size, 8 * size)
            times = {row[2]: row[3] + row[4] for row in cases if row[0] == "tuned" and row[1] != 1}
            for mode in ("pageable", "resident"):
                gains.setdefault(mode, []).append(times["host"] / times[mode])
        said = map(float, re.findall(r"([\d.]+)×", answer["similar"][0]["advice"]))
        for figure, gain in zip(said, gains["pageable"] + gains["resident"], strict=True):
            self.assertAlmostEqual(figure / gain, 1, delta=0.05)

    def test_a_packages_own_calls_are_not_priced(self):
        for sites in (LAYERS, K_MEANS):
            self.assertEqual({site["gpu_s"] for site in self.judge(*sites)["sites"]}, {None})

    def test_a_little_pandas_does_not_claim_numpys_time(self):
        pandas = sampled(f"{PACKAGES}/pandas/_libs/parsers{SO}", 1.5)
        self.assertIn("Try CuPy", self.judge(pandas, sampled(NUMPY, 8))["first"])

    def test_numpys_calls_may_be_sklearns(self):
        product = call("dgemm", "2048x2048x2048", 10, 9)
        for is_loaded in (0, 1):
            answer = self.judge(product, sklearn=is_loaded)
            before, _, after = answer["first"].partition("Move @ (dgemm 2048x2048x2048)")
            self.assertIn("CuPy", after)
            self.assertEqual("cuml.accel" in before, is_loaded)
            self.assertEqual(answer["verdict"], "unknown" if is_loaded else "gpu")

    def test_a_limit_counts_start_up_and_what_may_be_the_packages(self):
        libm = sampled("/usr/lib/x86_64-linux-gnu/libm.so.6", 1)
        (step,) = self.judge(PYTHON, sampled(NUMPY, 6), libm)["steps"]
        self.assertAlmostEqual(step["limit"], 10 / (1 + 0.3 + 0.8), places=3)
        self.assertAlmostEqual(step["break_even_s"], 10 * 1.1 / 9, places=3)
        self.assertIsNone(step["speedup"])
        self.assertIn("cannot gain", self.judge(sampled(NUMPY, 0.9), wall_s=1)["first"])

    def test_regions_of_ones_own_get_a_command(self):
        region = site("region", "plate.c:10", "/home/ada/plate", 0.85)
        for sources, command, on_page in [
            ("src/plate.c io.c", "try src/plate.c io.c", "try plate.c io.c"),
            ("", "try --build make -- ./plate", "try --build make -- ./plate"),
        ]:
            (step,) = self.judge(region, command="run.sh", wall_s=1, sources=sources)["steps"]
            self.assertEqual(step["command"], f"breakeven {command}")
            self.assertIn(f"<pre>breakeven {on_page}</pre>", self.page())
            self.assertAlmostEqual(step["limit"], 1 / (0.15 + 0.3), places=3)
        (step,) = self.judge(region, command="a;reboot", wall_s=1)["steps"]
        self.assertNotIn("reboot", step["command"])

    def with_measured(self, workload="matmul", **facts):
        """Our kernel takes 14 ms for a product of edge 1,024, and OpenBLAS 32 ms."""
        measured = self.recording / "measured"
        released = ROOT / "tests/compat/release-0.2/recording/measured"
        shutil.copytree(released, measured, dirs_exist_ok=True)
        with (measured / "machine.csv").open("a") as file:
            file.writelines(f"{key},{value}\n" for key, value in facts.items())
        if workload == "svd":
            change = {"workload": "svd", "params": "dtype=f64 by=1024"}
            for table in ("timings.csv", "rounds.csv"):
                if rows := rows_of(measured / table):
                    write_rows(measured / table, [row | change for row in rows])

    def check_figures(self, step, wall_s=10):
        """What is saved, less any start-up, gives the time and the gain that the step states."""
        seconds = {}
        for word in ("saves", "takes", "would take"):
            found = re.search(f"{word} {SECONDS}", step["advice"])
            seconds[word] = float(found[1]) / (1000 if found[2] else 1) if found else 0
        after_s = wall_s - seconds["saves"] + seconds["takes"]
        self.assertAlmostEqual(after_s / seconds["would take"], 1, delta=0.01)
        gain = float(re.search(r"([\d.]+)× as fast", step["advice"])[1])
        self.assertAlmostEqual(gain * after_s / wall_s, 1, delta=0.02)
        self.assertAlmostEqual(step["speedup"] / gain, 1, delta=0.02)

    def test_only_a_library_that_the_user_can_have_is_promised(self):
        product = call("dgemm", "1024x1024x1024", 100, 9)
        for facts, library, remedy in [
            ({}, OPENBLAS, None),
            ({}, f"{ENV}/lib/libmkl_rt.so.3", None),
            ({"blas_replaced_kernel": "Prescott"}, f"{ENV}/lib/libopenblas.so", None),
            ({"blas_replaced_kernel": "Prescott"}, OPENBLAS, "OPENBLAS_CORETYPE=Haswell"),
            ({"blas_kernel_was_forced": "yes"}, OPENBLAS, "unset OPENBLAS_CORETYPE"),
            ({}, "/usr/lib/blas/libblas.so.3", "Use OpenBLAS in place of libblas.so.3"),
        ]:
            self.with_measured(**facts)
            on_gpu, *on_cpu = self.judge(product | {"library": library})["steps"]
            self.assertIn("Move @", on_gpu["advice"])
            self.check_figures(on_gpu)
            self.assertEqual(len(on_cpu), bool(remedy))
            if remedy:
                self.assertIn(remedy, on_cpu[0]["advice"])
                self.assertAlmostEqual(on_cpu[0]["speedup"], 10 / (1 + 3.23), delta=0.02)
                self.check_figures(on_cpu[0])

    def test_a_tuned_library_gives_way_to_one_that_beat_it_here(self):
        self.with_measured()
        timings = self.recording / "measured/timings.csv"
        ours, *others = rows_of(timings)
        mkl = {"variant": "mkl", "libraries": "mkl", "suite": "patterns"}
        write_rows(timings, [ours | mkl, *others])
        first = self.judge(call("dgemm", "1024x1024x1024", 100, 9))["first"]
        self.assertRegex(first, "^Use MKL in place of libopenblas")

    def test_the_cpu_leads_where_it_gains_more(self):
        self.with_measured()
        answer = self.judge(call("dgemm", "1024x1024x1024", 5, 1.9, library="slow"), wall_s=2)
        self.assertEqual(answer["verdict"], "cpu")
        self.assertRegex(answer["first"], "^Use OpenBLAS")

    def test_a_slow_algorithm_is_not_blamed_on_its_library(self):
        self.with_measured("svd")
        svd = call("dgesvd", "1024x1024", 100, 9, "/home/ada/app", operation="singular-values")
        self.assertRegex(self.judge(svd)["first"], "^Call dgesdd in place of dgesvd")

    def test_the_page_opens_with_the_answer_and_a_picture(self):
        name = "void " + "a_long_name_" * 6 + "<b>(int)"
        answer = self.judge(sampled("/home/ada/app", 9, name), sampled("/home/ada/app", 0.008, "f"))
        opening = self.page().partition("<h2>")[0]
        self.assertIn(answer["answer"], opening)
        self.assertIn('class="bar cpu" style="width:90.08%"', opening)
        self.assertIn("a_long_name_" * 6 + " 90%</span>", opening)


if __name__ == "__main__":
    unittest.main()
