"""What `watch` makes of a recording: by hand on an imagined machine, and measured on the fake."""

import html
import unittest

from blackbox import BUILD, FAKE, NO_GPU, RECORDED, rows_of, write_rows
from imagined import Machine
from watch_case import WatchCase, site_named

HEADER = "kind,name,shape,calls,cpu_s,bytes_in,bytes_out,new_bytes_in,new_bytes_out,"
HEADER += "operation,dtype,problem,factor\n"
MATRIX = 8 * 2048**2
PRODUCT = f"library,dgemm,2048x2048x2048,10,6,{20 * MATRIX},{10 * MATRIX},{2 * MATRIX},"
PRODUCT += f"{MATRIX},product,f64,2048x2048x2048,1\n"
VECTOR = f"library,dgemv,2048x2048,1000,1,{1000 * MATRIX},16384000,{MATRIX},16384,"
VECTOR += "product,f64,2048x1x2048,1\n"
SVD = f"library,dgesdd,2048x2048,10,6,{10 * MATRIX},{20 * MATRIX},0,0,singular-values,f64,2048,1\n"


class Gains(WatchCase):
    def recording(self, *rows, wall_s=10, version=1, beside_s=0, by_numpy=False, ending=""):
        folder = self.folder / "recording"
        folder.mkdir(exist_ok=True)
        (folder / "program.csv").write_text(
            f"format,command,wall_s,beside_s,ending\n"
            f"{version},./<b>a,{wall_s},{beside_s},{ending}\n"
        )
        header = HEADER.replace("\n", ",by_numpy\n") if by_numpy else HEADER
        lines = "".join(rows).replace("\n", ",1\n" if by_numpy else "\n")
        (folder / "sites.csv").write_text(header + lines)
        return folder

    def judge(self, *rows, **options):
        machine = Machine(scatter=0).write(self.folder / "machine")
        return self.json("watch", self.recording(*rows, **options), "--machine", machine)

    def test_by_hand_with_start_up_once(self):
        answer = self.judge(
            PRODUCT, PRODUCT.replace("dgemm", "dsyrk").replace(",6,", ",2,"), VECTOR
        )
        kernel_s, copies_s = 2 * 2048**3 / 5e13, 3 * MATRIX / 8e9
        site = site_named(answer, "dgemm")
        self.assertEqual((site["verdict"], site["basis"]), ("gpu", "estimate"))
        self.assertAlmostEqual(site["gpu_s"] / (10 * (kernel_s + copies_s)), 1, delta=0.01)
        self.assertAlmostEqual(site["kept_gpu_s"] / (10 * kernel_s + copies_s), 1, delta=0.02)
        self.assertEqual(site_named(answer, "dgemv")["verdict"], "cpu")
        self.assertAlmostEqual(
            answer["program_speedup"], 10 / (2 + 2 * site["gpu_s"] + 0.3), places=3
        )
        self.assertIn("Move dgemm", answer["first"])
        page = (self.folder / "recording/watch.html").read_text()
        self.assertTrue("<b>a took" in html.unescape(page) and "<b>a took" not in page)

    def machine_with(self, change):
        machine = Machine(scatter=0).write(self.folder / "machine")
        rows = [new for row in rows_of(machine / "timings.csv") for new in change(row)]
        write_rows(machine / "timings.csv", rows)
        return machine

    def test_numpy_is_ported_with_cupy(self):
        answer = self.judge(PRODUCT, VECTOR, by_numpy=True)
        kernel_s, matrix_s = 2 * 2048**3 / 5e13, MATRIX / 8e9
        for name, seconds in [
            ("dgemm", 10 * (kernel_s + (2 * 1.45 + 3) * matrix_s)),
            ("dgemv", 1000 * (1.45 * matrix_s + 50e-6)),
        ]:
            self.assertAlmostEqual(site_named(answer, name)["gpu_s"] / seconds, 1, delta=0.02)
        self.assertAlmostEqual(answer["start_s"], 0.8 + 0.3 + 5 * 2 * matrix_s, places=3)
        self.assertIn("CuPy", answer["basis"])
        self.assertNotIn("CuPy", self.judge(PRODUCT)["basis"])

    def test_an_import_that_was_timed_counts_in_place_of_the_usual_one(self):
        machine = Machine(scatter=0).write(self.folder / "machine")
        folder = self.recording(PRODUCT, by_numpy=True)
        usual_s = self.json("watch", folder, "--machine", machine)["start_s"]
        (folder / "program.csv").write_text("format,wall_s,cupy_import_s\n1,10,0.25\n")
        timed_s = self.json("watch", folder, "--machine", machine)["start_s"]
        self.assertAlmostEqual(usual_s - timed_s, 0.55, places=3)

    def test_more_work_than_the_proxy_costs_what_the_curve_says(self):
        def growth(edge):
            times = []
            for factor in (1, 4):
                row = (
                    f"library,zgemm,,1000,6,1e6,1e6,0,0,product,f64,{edge}x{edge}x{edge},{factor}\n"
                )
                times.append(self.judge(row)["sites"][0]["kept_gpu_s"])
            return times[1] / times[0]

        self.assertLess(growth(128), 1.5)  # mostly a launch
        self.assertAlmostEqual(growth(1024), 4, delta=0.7)

    def judge_svd(self, *rows, by_numpy=True):
        """By the f64 product's curve. A second way is four times slower, and lacks 2048."""

        def as_svd(row):
            if (row["workload"], row["params"], row["variant"]) != ("matmul", "dtype=f64", "tuned"):
                return [row]
            quick = {**row, "workload": "svd", "suite": "patterns", "traits": "own-sweep"}
            quick |= {"variant": "polar", "libraries": "cusolver"}
            times = {name: 4 * float(row[name]) for name in ("median_s", "low_s", "high_s")}
            has_both = row["mode"] == "resident" and row["size"] != "2048"
            return [row, quick, *[{**quick, **times, "variant": "cusolver"}] * has_both]

        recording = self.recording(*rows, by_numpy=by_numpy)
        return self.json("watch", recording, "--machine", self.machine_with(as_svd))

    def test_cupy_has_the_slower_svd(self):
        slow, quick = (self.judge_svd(SVD, by_numpy=flag)["sites"][0] for flag in (True, False))
        self.assertAlmostEqual(slow["kept_gpu_s"] / quick["kept_gpu_s"], 4.25, delta=0.25)

    def test_a_port_sheds_its_own_part_of_numpys_copies(self):
        for copies_s, by_numpy, shed_s in [
            (1, False, 0),
            (1, True, 6 / 8),
            (2, True, 30e-9 * MATRIX),
        ]:
            others = f"library,dgeqrf,,1,2,,,,,,,,\nlibrary,dcopy,,9000,{copies_s},,,,,,,,\n"
            answer = self.judge_svd(SVD, others, by_numpy=by_numpy)
            ported_s = 4 - shed_s + site_named(answer, "dgesdd")["gpu_s"] + answer["start_s"]
            self.assertAlmostEqual(answer["ported_s"], ported_s, places=3)

    def test_numpys_copies_are_not_what_to_port(self):
        rows = "library,dcopy,,9000,5,,,,,,,,\nlibrary,dgeqrf,,1,2,,,,,,,,\n"
        self.assertIn("Try CuPy", self.judge(rows, by_numpy=True)["first"])
        brief = rows.replace(",1,2,", ",1,0.2,")
        self.assertEqual(self.judge(brief, by_numpy=True)["steps"], [])

    def test_a_loss_is_not_read_off_far_smaller_problems(self):
        row = "library,dgemm,,1,{},9,9,0,0,product,f64,20000x20000x20000,1\n"
        self.assertEqual(self.judge(row.format(9))["sites"][0]["verdict"], "gpu")
        self.assertIsNone(self.judge(row.format(0.1))["sites"][0]["verdict"])

    def test_a_few_calls_are_not_the_whole_program(self):
        for other_s, is_most in [(7, False), (0.1, True)]:
            answer = self.judge(
                VECTOR, f"library,dgeqrf,,1,{other_s},,,,,,,,\n", wall_s=1 + other_s
            )
            self.assertEqual("would take about" in answer["answer"], is_most)
            self.assertEqual(answer["program_speedup"] < 1, is_most)

    def test_the_recorded_machine_knows_the_solvers(self):
        row = "library,dsyevd,900,1,4,6480000,6480000,0,0,eigenvalues,f64,900,1\n"
        site = self.json("watch", self.recording(row), **NO_GPU)["sites"][0]
        self.assertEqual((site["verdict"], site["basis"]), ("gpu", "estimate"))

    def test_a_small_gain_is_called_uncertain(self):
        machine = Machine(scatter=0).write(self.folder / "machine")
        for wall_s, is_small in [(10, False), (30, True)]:
            done = self.breakeven(
                "watch", self.recording(PRODUCT, wall_s=wall_s), "--machine", machine
            )
            self.assertEqual("uncertain" in done.stdout, is_small, done.stdout)

    def test_a_call_that_saves_less_than_its_start_up_stays(self):
        machine = self.machine_with(
            lambda row: [{**row, "once_s": 8 if "f32" in row["params"] else 0.3}]
        )
        single = PRODUCT.replace("dgemm", "sgemm").replace("f64", "f32").replace(",6,", ",1,")
        answer = self.json("watch", self.recording(PRODUCT, single), "--machine", machine)
        self.assertEqual(site_named(answer, "sgemm")["verdict"], "gpu")
        self.assertAlmostEqual(
            answer["ported_s"], 4.3 + site_named(answer, "dgemm")["gpu_s"], places=3
        )

    def test_our_own_wrong_answers_are_told(self):
        recording = self.recording("library,dgemm,64x64x64,9,9,9,9,0,0,product,f64,64x64x64,1\n")
        blas = BUILD / "libbad_blas.so"
        done = self.breakeven("watch", recording, "--budget=20s", "--blas", blas, program=FAKE)
        self.assertIn("gave a wrong answer", done.stderr)

    def test_a_port_that_loses_says_by_how_much(self):
        answer = self.judge(VECTOR, wall_s=1.1)
        self.assertAlmostEqual(
            answer["program_speedup"], 1.1 / (0.4 + 1000 * MATRIX / 8e9), delta=0.01
        )
        self.assertIn("only if its arrays can stay", answer["first"])

    def test_no_gain_is_claimed_for_what_has_no_forecast(self):
        answer = self.judge(
            "library,dsyevd,900,1,4,6480000,6480000,0,0,eigenvalues,f64,900,1\n",
            "library,sdot,2,1,1,16,4,16,4,dot-product,f32,2,1\n",
            "library,dgeqrf,,1,1,,,,,,,,\n",
            "region,a.c:3,,5,3,,,,,,,,\n",
        )
        self.assertEqual((answer["program_speedup"], answer["unexplained_s"]), (1, 1))
        self.assertEqual({site["gpu_s"] for site in answer["sites"]}, {None})
        self.assertAlmostEqual(site_named(answer, "a.c:3")["limit"], 10 / 7.3, places=4)

    def test_many_shapes_with_no_forecast_add_up(self):
        row = "library,dsyevd,{0},1,0.45,6480000,6480000,0,0,eigenvalues,f64,{0},1\n"
        answer = self.judge(*map(row.format, range(900, 920)))
        self.assertRegex(answer["first"], "Time dsyevd 900 on a GPU.* 90%")

    def test_a_thread_beside_the_calls_bounds_the_gain(self):
        self.assertAlmostEqual(
            self.judge(PRODUCT, wall_s=7, beside_s=2.5)["ported_s"], 3.8, places=3
        )
        self.assertIn("beside the library calls", self.judge(PRODUCT, beside_s=6)["first"])

    def test_a_loss_is_not_called_a_gain(self):
        self.judge(PRODUCT.replace(",6,", ",0.2,"), wall_s=0.3)
        page = (self.folder / "recording/watch.html").read_text()
        self.assertTrue("Stay on the CPU" in page and "stayed on the GPU" not in page)

    def test_a_run_that_is_only_too_short_is_told_so(self):
        answer = self.judge(PRODUCT.replace(",6,", ",0.2,"), wall_s=0.3)
        self.assertRegex(answer["first"], r"this short.* saves 7\d.\d ms .* takes 300 ms")
        length_s = answer["steps"][0]["break_even_s"]
        longer = PRODUCT.replace(",10,6,", ",40,0.8,").replace(str(20 * MATRIX), str(80 * MATRIX))
        longer = longer.replace(f",{10 * MATRIX},", f",{40 * MATRIX},")
        self.assertAlmostEqual(length_s, 1.2, delta=0.1)
        self.assertAlmostEqual(self.judge(longer, wall_s=1.2)["program_speedup"], 1, delta=0.02)
        self.assertNotIn("this short", self.judge(VECTOR)["first"])

    def test_a_program_that_failed_gets_no_verdict_and_no_advice(self):
        self.assertEqual(self.judge(PRODUCT)["verdict"], "gpu")
        answer = self.judge(PRODUCT, ending="ended with status 1")
        self.assertEqual((answer["verdict"], answer["steps"]), ("unknown", []))
        self.assertIn("status 1", answer["first"])
        self.assertNotIn("dgemm", (self.folder / "recording/watch.html").read_text())

    def test_with_most_of_the_time_unseen_there_is_no_verdict(self):
        always_new = VECTOR.replace(f",{MATRIX},16384,", f",{1000 * MATRIX},16384000,")
        self.assertEqual(self.judge(always_new, wall_s=1.9)["verdict"], "cpu")
        for row, wall_s in [(always_new, 2.1), (PRODUCT, 13)]:
            answer = self.judge(row, wall_s=wall_s)
            self.assertEqual(answer["verdict"], "unknown")
            self.assertRegex(answer["answer"], r"^No verdict.* 5\d% of that could not be seen")

    def test_the_latest_run_gives_way_where_it_lacks_most_of_the_calls(self):
        (self.folder / "results").mkdir()
        own = Machine(scatter=0, facts={"gpu": "Mine"}).write(self.folder / "results/own")
        svd = SVD.replace("2048", "512")
        brief = svd.replace(",6,", ",2,")
        for rows, flags, gpu in [
            ([svd], [], "H200"),
            ([PRODUCT, brief], [], "Mine"),
            ([svd, VECTOR], ["--machine", own], "Mine"),
        ]:
            done = self.breakeven("watch", self.recording(*rows), "--cpu-only", *flags)
            self.assertRegex(" ".join(done.stdout.split()), f"results of the (NVIDIA )?{gpu}")

    def test_with_a_gpu_the_shapes_are_measured(self):
        row = "library,sgemm,30x20x10,1000,0.9,2000000,2400000,0,0,product,f32,30x20x10,1\n"
        site = self.json("watch", self.recording(row, wall_s=1), program=FAKE)["sites"][0]
        asked = self.json("ask", "matmul", "--shape=30x20x10", program=FAKE)
        self.assertEqual(site["basis"], "measured")
        self.assertAlmostEqual(site["gpu_s"] / (1000 * asked["pageable_s"]), 1, delta=0.2)

    def test_calls_that_overlapped_are_told(self):
        recording = self.recording()
        (recording / "sites.csv").write_text(
            "kind,name,calls,cpu_s,summed_s\nlibrary,dgeqrf,4,2,8\n"
        )
        self.assertIn("Calls overlapped", self.breakeven("watch", recording, **NO_GPU).stdout)

    def test_what_was_measured_after_the_program_serves_later_too(self):
        source = """static int linger(const void *a, const void *b) { return usleep(300000); }
            int main(void) { static int keys[2]; qsort(keys, 2, 4, linger); }"""
        answer = self.watch(self.build(source), flags=["--budget=20s"], **NO_GPU)
        self.assertIn(
            "sort", {row["workload"] for row in rows_of(self.out / "measured/timings.csv")}
        )
        later = self.json("watch", self.out, "--machine", RECORDED, **NO_GPU)
        self.assertEqual(later["first"][:20], answer["first"][:20])
        self.assertIn(
            "already holds",
            self.breakeven("watch", "--out", self.out, "--", "true", status=2).stderr,
        )
        other = self.breakeven("watch", "elsewhere", "--out", self.out, status=2)
        self.assertIn("holds another recording", other.stderr)

    def test_refusals(self):
        for words, cause in [
            (["python3", "pca.py"], "put -- before the program"),
            (["nowhere"], "holds no recording"),
            (["--bytes", "--", "touch", "ran"], "watch has no option --bytes"),
            (["--machine=nowhere", "--", "touch", "ran"], "not a results folder"),
        ]:
            self.assertIn(cause, self.breakeven("watch", *words, status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())
        endless = self.recording("other,spin,,0,inf,,,,,,,,\n")
        self.assertIn("spin lacks its cpu_s", self.breakeven("watch", endless, status=2).stderr)
        for options, cause in [
            ({"version": 2}, "newer breakeven"),
            ({"wall_s": 5}, "no less than"),
        ]:
            self.assertIn(
                cause, self.breakeven("watch", self.recording(PRODUCT, **options), status=2).stderr
            )


if __name__ == "__main__":
    unittest.main()
