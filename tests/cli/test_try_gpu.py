"""The GPU half of `try`: as plain C++ on the fake device, and on a real GPU if there is one."""

import unittest

from blackbox import FAKE, has_gpu, skip
from try_case import EXAMPLES, HAS_CXX, LOOPS, MOCK_NVCC, TryCase

if not HAS_CXX:
    skip("needs a C++ compiler")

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
    def checked(self, file, *arguments, **environment):
        """The answer, after every variant has been right in every mode."""
        answer = self.on_fake("try", file, "--budget=0.5s", *arguments, **environment)
        rows = self.json(
            "check", "--plugin", self.plugin(answer["workload"]), *arguments, program=FAKE
        )
        self.assertGreaterEqual(rows[-1]["passed"], 4 * 5, rows)  # launch shapes, and modes
        return answer

    def test_every_form_and_which_indices_are_parallel(self):
        found = [loop["parallel"] for loop in self.checked(LOOPS / "forms.c")["loops"][:-1]]
        self.assertEqual(found, ["i, j", "j, i", "a, b", "a, b, k", "i", "t", "i", "j", "i"])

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
        self.assertEqual(found, ["i", "i", "i", "i", "i, j"])

    def test_atomics(self):
        self.checked(LOOPS / "atomics.c", "--size=3000")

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

    def test_host_code_that_makes_an_array_travel_is_named(self):
        arguments = ["try", LOOPS / "host_parts.c", "--size=20000", "--set=every=1", "--budget=1s"]
        text = " ".join(self.breakeven(*arguments, program=FAKE, CUDACXX=MOCK_NVCC).stdout.split())
        self.assertIn("between the loops is u, for the host code at host_parts.c:27", text)
        self.assertIn("the code that stays on the host", text)

    def test_an_input_that_the_host_reads_is_not_blamed_for_the_copies(self):
        file = self.write("""#pragma breakeven size(n = 400)
            float f(int n, const float x[n][64], float y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[i] = x[i][1];
                float first = x[0][0];
                return first + y[0];
            }""")
        done = self.breakeven("try", file, "--budget=0.05s", program=FAKE, CUDACXX=MOCK_NVCC)
        self.assertIn("between the loops is y,", " ".join(done.stdout.split()))

    def test_large_copies_between_loops_are_staged(self):
        light = (LOOPS / "host_parts.c").read_text().replace("k < 50", "k < 1")
        arguments = ["--size=300000", "--steps=2", "--set=every=1"]
        self.checked(self.write(light), *arguments, **SLOW_LAUNCH)

    def test_the_steps_that_repay_the_copies(self):
        file = self.write("""#include <math.h>
            #pragma breakeven size(n = 400) steps(4)
            void slow(int n, double y[n]) {
            #pragma omp parallel for
                for (int i = 0; i < n; i++)
                    for (int k = 0; k < 400; k++) y[i] = tgamma(y[i]);
            }""")
        answer = self.on_fake("try", file, "--budget=3s", "--threads=1")
        saving = (answer["cpu_warm_s"] - answer["resident_s"]) / 4
        trips = (answer["upload_s"] + answer["download_s"]) / saving
        self.assertTrue(trips - 0.01 <= answer["ports"][0]["steps_to_repay"] < trips + 1.01, answer)

    def test_only_a_loop_that_keeps_to_its_rows_is_cut_into_slices(self):
        text = """#pragma breakeven size(n = 600000)
            void shift(int n, const float x[n], float y[n]) {{
            #pragma omp parallel for
                for (int i = 0; i < n; i++) y[{}] = x[i];
            }}"""
        for name, index, is_sliced in [("own", "i", True), ("other", "n - 1 - i", False)]:
            file = self.write(text.format(index), f"{name}.c")
            answer = self.on_fake("try", file, "--budget=60s", **SLOW_LAUNCH)
            self.assertEqual(answer["overlapped_s"] is not None, is_sliced)

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_on_a_real_gpu(self):
        files = [*sorted(EXAMPLES.glob("*.c")), *sorted(LOOPS.glob("*.c"))]
        for file in [*files, self.write(many_arrays(256))]:
            answer = self.json("try", file, "--require-gpu", "--size=301", "--budget=0.5s")
            self.assertGreater(answer["resident_s"], 0)
            self.breakeven("check", "--plugin", self.plugin(answer["workload"]), "--size=301")


unittest.main()
