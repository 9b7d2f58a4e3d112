"""Plug-ins: what they get, and what becomes of bad ones."""

import os
import shutil
import subprocess
import unittest

from blackbox import FAKE, NO_GPU, ROOT, Case, rows_of

PLUGIN = """
#include <breakeven.h>
#include <stdlib.h>
#define IN ((float *)call->buffers[0])
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_F32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size * atof(be_option(request, "weight", "1"));
    /*describe*/
    return NULL;
}
static const char *first(const BeCall *call) {
    const float *in = call->buffers[0];
    float *out = call->buffers[1];
    for (size_t i = 0; i < call->count; i++)
        out[i] = 2 * in[i];
    /*first*/
    return NULL;
}
static const char *second(const BeCall *call) {
    float *out = call->buffers[1];
    first(call);
    /*second*/
    return NULL;
}
BE_PLUGIN(registrar) {
    static const char *const options[] = {"weight", NULL};
    BeWorkload workload = {sizeof workload, "twice", .largest = 4096, .options = options,
                           .describe = describe};
    BeVariant variants[] = {{sizeof(BeVariant), "twice", "first", BE_CPU, .run = first},
                            {sizeof(BeVariant), "twice", "second", BE_CPU, .run = second}};
    size_t count = 2;
    /*add*/
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, count);
}
"""
STUDENT = """
#include <breakeven.h>
static const char *run(const BeCall *call) {
    const BeMatmulShape *shape = call->problem->shape;
    const float *a = call->buffers[0], *b = call->buffers[1];
    float *c = call->buffers[2];
    for (size_t i = call->first; i < call->first + call->count; i++)
        for (size_t j = 0; j < shape->n; j++) {
            c[i * shape->n + j] = 0;
            for (size_t p = FIRST; p < shape->k; p++)
                c[i * shape->n + j] += a[i * shape->k + p] * b[p * shape->n + j];
        }
    return NULL;
}
BE_PLUGIN(registrar) {
    BeVariant mine = {sizeof mine, "matmul", "mine", BE_CPU, BE_F32, BE_SERIAL, .run = run};
    registrar->add_variants(registrar, &mine, 1);
}
"""


class Plugins(Case):
    def plugin(self, **parts):
        source = PLUGIN
        for place, code in parts.items():
            source = source.replace(f"/*{place}*/", code)
        return "--plugin", self.compile(source, "twice.so").name

    def test_the_cpu_half_is_measured_and_the_rest_estimated(self):
        done = self.breakeven(
            "run", *self.plugin(), "--quick", "--set", "weight=3", "--out", "out", PATH="", **NO_GPU
        )
        self.assertRegex(done.stdout, r"(?s)ESTIMATES.*H200.*GPU, estimated.*\n4,096 ")
        rows = rows_of(self.folder / "out/timings.csv")
        self.assertEqual(
            {(row["workload"], row["side"], row["status"]) for row in rows},
            {("twice", "cpu", "ok")},
        )
        self.assertEqual(rows[0]["params"], "dtype=f32 weight=3")
        self.assertEqual(float(rows[0]["work"]), 3 * int(rows[0]["size"]))
        answer = self.json(
            "ask", *self.plugin(), "--budget", "0.1s", "--save-output", "y.csv", **NO_GPU
        )
        self.assertEqual((answer["verdict"], answer["gpu_s"]), ("no-gpu", None))
        self.assertGreater(answer["estimated"][0]["estimated_gpu_s"], 0)
        saved = list(map(float, (self.folder / "y.csv").read_text().split()))
        self.assertTrue(len(saved) == 4096 and 1 <= min(saved) < max(saved) <= 3)
        self.assertIn(
            ("twice", "second"),
            {(row["workload"], row["variant"]) for row in self.json("list", *self.plugin())},
        )

    def test_long_params_that_differ_only_at_the_end_are_told_apart(self):
        def params(last):
            code = f'__builtin_strcpy(problem->params, "note={"x" * 190} last={last}");'
            flags = ["--budget=1ms", "--cpu-only", f"--out={last}"]
            self.breakeven("ask", *self.plugin(describe=code), *flags)
            return rows_of(self.folder / last / "timings.csv")[0]["params"]

        self.assertNotEqual(params("a"), params("b"))

    def test_answers_are_held_to_the_first_cpu_function(self):
        for parts, status, words in [
            ({"second": "out[0] *= 1.00001F;"}, 0, ""),
            ({"second": "out[0] *= 1.01F;"}, 1, "FAILED twice"),
            ({"second": "out[0] *= 1.01F;", "add": "workload.tolerance = 0.02;"}, 0, ""),
            ({"second": "out[call->count] = 1;"}, 1, "outside its buffer"),
            ({"second": "out[call->count] = 2 * IN[call->count];"}, 1, "outside its buffer"),
            ({"second": "IN[0] /= 2;"}, 1, "second, host, 1 threads: it changed an input"),
            ({"first": "out[0] = 0.0F / 0.0F;"}, 1, "gives NaN in element 0"),
        ]:
            with self.subTest(parts=parts):
                self.assertIn(
                    words,
                    self.breakeven(
                        "check", *self.plugin(**parts), "--cpu-only", status=status
                    ).stderr,
                )

    def test_a_variant_for_a_built_in_workload(self):
        for first, status in ((0, 0), (1, 1)):
            plugin = self.compile(f"#define FIRST {first}\n{STUDENT}", "mine.so")
            done = self.breakeven(
                "ask",
                "--plugin",
                plugin,
                "--shape",
                "9x8x7",
                "--budget",
                "0.1s",
                "--cpu-only",
                status=status,
            )
            self.assertEqual("mine, 1 thread" in done.stdout, status == 0)
            self.assertNotIn("ESTIMATES", done.stdout)

    def test_a_plugin_keeps_a_name_that_a_pattern_has_too(self):
        plugin = self.compile(PLUGIN.replace('"twice"', '"stencil"'), "mine.so")
        done = self.breakeven("ask", "--plugin", plugin, "--budget=0.1s", "--cpu-only")
        self.assertIn("stencil takes the place of the built-in one", done.stderr)
        variants = [
            row for row in self.json("list", "--plugin", plugin) if row["workload"] == "stencil"
        ]
        self.assertEqual({row["variant"] for row in variants}, {"first", "second"})

    def test_the_cost_of_many_short_loops_keeps_no_thread_count_out(self):
        """On the fake's clock, 10,000 parallel regions cost 50 ms at any size."""
        cost = "void fake_charge_cpu(double); fake_charge_cpu(call->threads > 1 ? 0.05 : 1e-4);"
        plugin = self.plugin(describe="problem->launches = 10000;", first=cost)
        words = ["run", *plugin, "--quick", "--threads=2", "--cpu-only", "--out=run"]
        self.breakeven(*words, program=FAKE, PATH="")
        rows = rows_of(self.folder / "run/timings.csv")
        first = min(int(row["size"]) for row in rows)
        found = {(int(row["size"]), row["threads"]) for row in rows if row["status"] == "ok"}
        self.assertLessEqual({(first, "1"), (first, "2"), (4 * first, "1")}, found)

    def test_refusals(self):
        for parts, cause in [
            ({"add": 'workload.name = "dot";'}, "'dot' is refused: that name is taken"),
            ({"add": 'variants[1].name = "first";'}, "'first' is refused: that name is taken"),
            ({"add": "workload.name = NULL;"}, "needs a name"),
            ({"add": "workload.struct_bytes = 0;"}, "struct_bytes must be set"),
            ({"add": "workload.struct_bytes += 8;"}, "newer breakeven.h"),
            ({"add": "workload.describe = NULL;"}, "lacks a describe"),
            ({"add": "workload.smallest = 9999;"}, "from smallest to largest"),
            ({"add": "variants[0].run = NULL;"}, "lacks a run"),
            ({"add": 'variants[0].workload = "thrice";'}, "no known workload"),
            ({"add": "workload.traits = BE_TAKES_INPUT;"}, "needs a generate function"),
            ({"add": "count = 0;"}, "needs a CPU variant"),
            ({"add": "void absent(void); absent();"}, "undefined symbol: absent"),
            ({"describe": "problem->work = 0;"}, "work must be set"),
            ({"describe": "problem->buffer_count = 1;"}, "no output"),
            ({"describe": "be_add_buffer(problem, BE_IN, 8);"}, "buffer 2 has no type"),
            ({"describe": "be_add_array(problem, BE_MODEL, BE_F32, 1);"}, "needs the role"),
            (
                {"describe": "for (int i = 0; i < 99; i++) be_add_buffer(problem, 1, 4);"},
                "limit of 8",
            ),
            ({"describe": 'return "not today";'}, "not today"),
        ]:
            with self.subTest(cause=cause):
                self.assertIn(cause, self.breakeven("run", *self.plugin(**parts), status=2).stderr)
        (self.folder / "text.so").write_text("no library\n")
        newer = "#include <breakeven.h>\nconst BePlugin breakeven_plugin = {sizeof(BePlugin), 3};"
        for file, cause in [
            ("absent.so", "no such file"),
            ("text.so", "does not load as a shared library"),
            (self.compile("int other;", "bare.so"), "lacks the symbol breakeven_plugin"),
            (self.compile(newer, "newer.so"), "built for interface 3"),
        ]:
            self.assertIn(cause, self.breakeven("list", "--plugin", file, status=2).stderr)
        self.assertFalse((self.folder / "results").exists())

    def test_a_crash_is_named_and_loses_nothing(self):
        for i, (code, words) in enumerate(
            [
                ("*(volatile int *)8 = 1", "crashed with a bad memory access"),
                ("abort()", "crashed with an abort"),
                ("exit(0)", "ended the program"),
                (
                    "for (;;) *(volatile char *)__builtin_alloca(999) = 1",
                    "crashed with a bad memory access",
                ),
            ]
        ):
            with self.subTest(code=code):
                plugin = self.plugin(second=f"if (call->count > 200) {code};")
                done = self.breakeven("run", *plugin, "--quick", "--cpu-only", "--out", i, status=1)
                self.assertIn(f"the plug-in ./twice.so {words}", done.stderr)
                self.assertRegex(self.report(i).stdout, r"\ntwice +256 ")

    def test_names_stay_text(self):
        name = "=a`touch x`\\\"'<script>\\n$(b),c"
        fields = "workload.name = variants[0].workload = variants[1].workload = variants[1].name"
        parts = {"add": f'{fields} = workload.size_unit = "{name}";'}
        done = self.breakeven("run", *self.plugin(**parts), "--quick", "--cpu-only", "--out", "out")
        self.assertNotIn("<script>", (self.folder / "out/report.html").read_text())
        self.assertTrue(rows_of(self.folder / "out/timings.csv")[0]["workload"].startswith("'=a`"))
        self.assertEqual(list(self.folder.rglob("x")), [])
        self.assertIn("<script> $(b),c", done.stdout)
        if shutil.which("gnuplot"):
            self.assertNotIn("No plots", done.stderr)

    def test_new_gives_a_verdict_three_commands_later(self):
        steps = self.breakeven("new", "my-loop").stdout.split("\n\n")[1].splitlines()
        self.assertEqual(len(steps), 3)
        written = [path.read_text() for path in (self.folder / "my-loop").glob("*.c*")]
        self.assertLess(sum(text.count("\n") for text in written), 50)
        # A part in C++ must get OpenMP too.
        (self.folder / "my-loop/more.cpp").write_text('static_assert(_OPENMP > 0, "");\n')
        lists = self.folder / "my-loop/CMakeLists.txt"
        lists.write_text(lists.read_text().replace("my-loop.cu", "my-loop.cu more.cpp"))
        steps[0] += " -DBREAKEVEN_CUDA=OFF"
        steps[2] += " --size 1000 --quick"
        done = subprocess.run(
            " && ".join(steps),
            shell=True,
            cwd=self.folder,
            env={**os.environ, **NO_GPU},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("my-loop has no GPU timings", done.stdout)
        for name, cause in (
            ("my-loop", "exists already"),
            ("dot", "taken"),
            ("a b", "cannot name"),
        ):
            self.assertIn(cause, self.breakeven("new", name, status=2).stderr)

    def test_a_plugin_built_against_the_first_header_loads(self):
        frozen = ROOT / "tests/compat/format-1/plugin"
        plugin = self.compile((frozen / "frozen.c").read_text(), "frozen.so", frozen)
        self.breakeven("check", "histogram", "--plugin", plugin, "--cpu-only")
        rows = self.json("check", "--plugin", plugin, "--cpu-only", "--quick")
        self.assertEqual(
            {row["workload"]: row["failed"] for row in rows}, {"histogram": 0, "matmul": 0}
        )
        answer = self.json(
            "ask",
            "histogram",
            "--plugin",
            plugin,
            "--set",
            "bins=7",
            "--budget",
            "0.1s",
            "--cpu-only",
            "--save-output",
            "bins.csv",
        )
        self.assertEqual((answer["params"], answer["size"]), ("dtype=u32 bins=7", 5000))
        self.assertEqual(sum(map(int, (self.folder / "bins.csv").read_text().split())), 5000)


unittest.main()
