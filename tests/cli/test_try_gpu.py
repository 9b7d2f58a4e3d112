"""The GPU half of `try`: on the stand-in for a GPU, and on a real GPU if there is one."""

import unittest

from blackbox import has_gpu
from try_case import EXAMPLES, LOOPS, ON_FAKE, TryCase

# A kernel takes one launch on the fake's clock, however long it really runs. With a slow launch, a
# few calls of a large kernel fill a sample.
SLOW_LAUNCH = {"FAKE_MORE_LAUNCH_S": "0.005"}


def many_arrays(count):
    names = [f"a{k}" for k in range(count)]
    types = ["const float", "double", "short", "float"]
    parameters = ", ".join(f"{types[k % 4]} {name}[n]" for k, name in enumerate(names))
    body = "".join(
        f"{b}[i] += {a}[i]; {c}[i]++; {d}[i] = {a}[i];"
        for a, b, c, d in zip(*[iter(names)] * 4, strict=True)
    )
    return f"""#pragma breakeven size(n = 100)
        void many(int n, {parameters}) {{
        #pragma omp parallel for
            for (int i = 0; i < n; i++) {{ {body} }}
        }}"""


class OnTheGpu(TryCase):
    def kernels(self):
        return {"FAKE_CUDA_CACHE": str(self.folder)}

    def tried(self, file, *arguments, budget="1ms", **environment):
        """The sandbox would discard the kernels that the stand-in has compiled."""
        arguments = ["try", file, f"--budget={budget}", "--no-sandbox", *arguments]
        return self.on_fake(*arguments, **self.kernels(), **environment)

    def said(self, file, *arguments):
        arguments = ["try", file, "--budget=1ms", "--no-sandbox", *arguments]
        return " ".join(self.breakeven(*arguments, **ON_FAKE, **self.kernels()).stdout.split())

    def swept(self, command, out, **times):
        """The outcomes of a sweep. A simulated run is stored, but gets no report by itself."""
        arguments = [*command, "--quick", f"--out={out}"]
        self.breakeven(*arguments, status=2, **ON_FAKE, **self.kernels(), **times)
        facts = self.folder / out / "machine.csv"
        facts.write_text(facts.read_text().replace("simulated,", "imagined,"))
        rows = self.json("report", out, PATH="")
        return {row["outcome"] for row in rows if row["mode"] in ("tuned", "resident")}

    def checked(self, file, *arguments):
        """The answer, after every variant has been right in every mode."""
        answer = self.tried(file, *arguments)
        rows = self.on_fake("check", "--plugin", self.plugin(), *arguments, **self.kernels())
        self.assertGreaterEqual(rows[-1]["passed"], 3 + 5, rows)  # the CPU's ways, and the modes
        return answer

    def test_every_form_and_which_indices_are_parallel(self):
        found = [loop["parallel"] for loop in self.checked(LOOPS / "forms.c")["loops"][:-1]]
        self.assertEqual(found, ["i, j", "j, i", "a, b", "a, b", "i", "t", "i, j", "j", "i"])

    def test_right_code_in_any_style_runs_there(self):
        loops = self.checked(LOOPS / "styles.c")["loops"][:-1]
        self.assertEqual([loop["reason"] for loop in loops], [""] * 5)
        self.assertEqual([loop["parallel"] for loop in loops[-2:]], ["i", "ii, i, m"])

    def test_code_for_a_device_keeps_its_meaning(self):
        found = [loop["parallel"] for loop in self.checked(LOOPS / "offloaded.c")["loops"][:-1]]
        self.assertEqual((len(found), found[2]), (4, "row, column"), found)

    def test_slots_by_thread_number_and_loops_that_must_stay(self):
        file = self.write("""#include <omp.h>
            int getpid(void);
            #pragma breakeven size(n = 100)
            double least(int n, const double x[n], double slot[1024], int y[n]) {
                for (int t = 0; t < 1024; t++) slot[t] = 1e300;
            #pragma omp parallel for
                for (int i = 0; i < n; i++)
                    if (x[i] < slot[omp_get_thread_num()]) slot[omp_get_thread_num()] = x[i];
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] += getpid() > 0;
            #pragma omp parallel
            #pragma omp single
                {
                    for (int i = 0; i < n; i++)
            #pragma omp task untied
                        y[i] *= 2;
            #pragma omp taskwait
            #pragma omp taskloop
                    for (int i = 0; i < n; i++) y[i] += i;
                }
                double m = 1e300;
                for (int t = 0; t < 1024; t++) { m = slot[t] < m ? slot[t] : m; slot[t] = 0; }
                return m;
            }""")
        first, second, third, _ = self.checked(file)["loops"]
        self.assertEqual((first["reason"], second["reason"]), ("", "calls getpid at mine.c:10"))
        self.assertIn("makes tasks", third["reason"])

    def test_a_kernel_that_is_wrong_or_faults_is_named_and_nothing_is_timed(self):
        for spoilt, cause in [("wrong:0", "gave other results on the GPU"), ("fault:0", "illegal")]:
            arguments = ["try", EXAMPLES / "saxpy.c", "--size=99"]
            done = self.breakeven(*arguments, status=1, **ON_FAKE, FAKE_CUDA=spoilt)
            self.assertRegex(done.stderr, f"saxpy.c:4: .*the loop .*{cause}")
            self.assertEqual(done.stdout, "")

    def test_keep_takes_the_names_of_arrays(self):
        """The host hands a kernel `gain[0]` and `scale[0]`, which lie on the GPU."""
        file = self.write("""#pragma breakeven size(n = 64)
            void f(int n, const float w[n][n], const float gain[1], float scale[1], float y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < 1; i++) scale[i] *= 2;
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] = gain[0] * scale[0] * w[i][i];
            }""")
        self.assertEqual(self.checked(file, "--steps=2")["ports"][1]["bytes_up"], 4 * 64 * 64 + 8)
        kept = self.tried(file, "--keep=w")
        self.assertEqual(kept["ports"][1]["bytes_up"], 8)
        refused = self.breakeven(
            "try", file, "--keep=w,v", "--no-sandbox", status=2, **ON_FAKE, **self.kernels()
        )
        self.assertIn("'v' is none", refused.stderr)

    def test_common_habits_work_and_copy_nothing_between_loops(self):
        kept = self.checked(LOOPS / "habits.c", "--steps=2")["ports"][-1]
        self.assertEqual((kept["port"], kept["bytes_up"], kept["bytes_down"]), ("kept", 0, 0))

    def test_declarations_with_effects_are_not_repeated_for_an_inner_index(self):
        starts = ["s[i] *= 2", "s[i]++", "halve(&s[i])", "halve(s + i)", "half_of(s[i])"]
        loops = "".join(
            f"""\n#pragma omp parallel for
            for (int i = 0; i < n; i++) {{
                float m = {start};
                for (int j = 0; j < n; j++) a[i][j] += m;
            }}"""
            for start in starts
        )
        file = self.write(f"""static float halve(float *x) {{ return *x /= 2; }}
            static float half_of(float x) {{ return x / 2; }}
            #pragma breakeven size(n = 40)
            void f(int n, float s[n], float a[n][n]) {{ {loops} }}""")
        found = [loop["parallel"] for loop in self.checked(file)["loops"][:-1]]
        self.assertEqual(found, ["i, j"] * 5)

    def test_atomics(self):
        self.checked(LOOPS / "atomics.c", "--size=3000")
        self.assertIn("private-sums", self.breakeven("list", "--plugin", self.plugin()).stdout)

    def test_examples(self):
        for name in ("saxpy", "heat", "nbody", "sparse", "monte_carlo", "shallow_water"):
            kept = self.checked(EXAMPLES / f"{name}.c", "--size=37", "--steps=3")["ports"][-1]
            self.assertEqual((kept["bytes_up"], kept["bytes_down"]), (0, 0), name)

    def test_eighty_arrays_each_travel_only_as_they_must(self):
        whole = self.checked(self.write(many_arrays(80)), "--size=16384")["ports"][0]
        self.assertAlmostEqual(whole["bytes_up"] / (20 * 14 * 16384), 1, delta=0.02)
        self.assertAlmostEqual(whole["bytes_down"] / (20 * 14 * 16384), 1, delta=0.02)

    def test_copies_follow_from_what_each_part_reads_and_writes(self):
        answer = self.checked(LOOPS / "host_parts.c")
        self.assertEqual([loop["runs"] for loop in answer["loops"]], [6, 6, None])
        self.assertAlmostEqual(sum(loop["share"] for loop in answer["loops"]), 1, places=3)
        arrays = {
            p["port"]: (p["bytes_up"] / 4000, p["bytes_down"] / 4000) for p in answer["ports"]
        }
        # Two outputs of u, and the sums that the host makes.
        self.assertEqual(arrays["kept"], (1, 2))
        # And source and u at the start, and u and the sums at the end.
        self.assertEqual(arrays["all"], (3, 4))
        # The second loop takes source and u once, and then doubled up and u down in every step.
        # On a busy machine the first may be the hottest: u up and doubled down.
        first, second, _ = (loop["share"] for loop in answer["loops"])
        self.assertEqual(arrays["hottest"], (8, 6) if second > first else (6, 6))
        text = self.said(LOOPS / "host_parts.c", "--set=every=1")
        self.assertIn("between the loops is u, for the host code at host_parts.c:6", text)

    def test_swapping_pointers_copies_nothing(self):
        swaps = [
            "float (*t)[n] = u; u = v; v = t;",
            "real (*t)[n] = (real (*)[n])u; u = v; v = t;",
            "do { __typeof__(u) t = u; u = v; v = t; } while (0);",
            "swap((void **)&u, (void **)&v);",
        ]
        loop = """
            #pragma omp parallel for
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) v[i][j] = u[j][i] + 1;"""
        file = self.write(
            "typedef float real; void swap(void **a, void **b) { void *t = *a; *a = *b; *b = t; }\n"
            "#pragma breakeven size(n = 20) steps(3)\n"
            "void f(int n, float u[n][n], float v[n][n]) {"
            + "".join(f"{loop} {{ {swap} }}" for swap in swaps)
            + "}"
        )
        kept = self.checked(file)["ports"][-1]
        self.assertEqual((kept["port"], kept["bytes_up"], kept["bytes_down"]), ("kept", 0, 0))

    def test_host_code_is_blamed_for_its_time_and_its_copies_but_not_for_an_input(self):
        file = self.write("""#pragma breakeven size(n = 16)
            float f(int n, const float x[n][64], float y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] += x[i][1];
                float first = x[0][0];
                return first + y[0];
            }""")
        self.assertEqual(self.tried(file, FAKE_PORT_S="1")["cause"], "host-code")
        self.assertIn("between the loops is y,", self.said(file, "--size=400"))

    def test_the_gpu_is_not_blamed_for_our_port_and_the_steps_that_repay_the_copies(self):
        file = self.write("""#include <math.h>
            #pragma breakeven size(n = 16)
            void f(int n, double y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++)
                    for (int k = 0; k < 4000; k++) y[i] = tgamma(y[i]);
            }""")
        # Each launch takes a second, where the machine's own takes far less.
        answer = self.tried(file, FAKE_PORT_S="1")
        self.assertEqual(answer["verdict"], "unknown")
        self.assertLess(answer["least_gpu_s"], answer["cpu_s"])
        self.assertLess(answer["cpu_s"], answer["gpu_s"])
        copied = self.tried(file, FAKE_MORE_LAUNCH_S="1")
        self.assertEqual((copied["verdict"], copied["least_gpu_s"]), ("cpu", None))

        saved = "--plugin", self.plugin()
        for command in (["try", file, "--sweep=size", "--no-sandbox"], ["run", *saved]):
            slow_port, slow_gpu = f"{command[0]}-port", f"{command[0]}-gpu"
            self.assertEqual(self.swept(command, slow_port, FAKE_PORT_S="1"), {"unknown"})
            self.assertRegex(self.report(slow_port).stdout, r"hand-tuned\s+port\s+might\s+take")
            self.assertEqual(self.swept(command, slow_gpu, FAKE_MORE_LAUNCH_S="1"), {"never"})
        for slow, verdict in (("FAKE_PORT_S", "unknown"), ("FAKE_MORE_LAUNCH_S", "cpu")):
            asked = self.on_fake("ask", *saved, "--budget=1ms", **self.kernels(), **{slow: "1"})
            self.assertEqual(asked["verdict"], verdict)

        answer = self.tried(file, "--steps=2", "--threads=1")
        saving = (answer["cpu_warm_s"] - answer["resident_s"]) / 2
        trips = (answer["upload_s"] + answer["download_s"]) / saving
        self.assertTrue(trips - 0.01 <= answer["ports"][0]["steps_to_repay"] < trips + 1.01, answer)

    def test_only_a_lone_loop_that_keeps_to_its_rows_is_cut_into_slices(self):
        text = """#pragma breakeven size(n = 600) set(back = 0)
            void add(int n, int back, const float x[n][1000], float y[n][1000]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[back ? n - 1 - i : i][1] += x[i][1];
            """
        lone = self.write(text + "}", "lone.c")
        may_touch = self.write(text + "if (back) y[0][0] = 0; }", "may_touch.c")
        for file, back, is_sliced in [(lone, 0, True), (lone, 1, False), (may_touch, 0, False)]:
            answer = self.tried(file, f"--set=back={back}", budget="60s", **SLOW_LAUNCH)
            self.assertEqual(answer["overlapped_s"] is not None, is_sliced)

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_on_a_real_gpu(self):
        files = [*sorted(EXAMPLES.glob("*.c")), *sorted(LOOPS.glob("*.c"))]
        for file in [*files, self.write(many_arrays(256))]:
            answer = self.json("try", file, "--require-gpu", "--size=301", "--budget=0.5s")
            self.assertGreater(answer["resident_s"], 0)
            self.breakeven("check", "--plugin", self.plugin(), "--size=301")


unittest.main()
