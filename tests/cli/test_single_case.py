"""`ask` measures the case that was asked, says why it has no answer, and loses no results."""

import unittest

from blackbox import ROOT, Case, can_check, rows_of

PLUGIN = """
#include <breakeven.h>
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size;
    return NULL;
}
static const char *run(const BeCall *call) {
    for (size_t i = 0; i < call->count; i++)
        ((float *)call->buffers[0])[i] = 1;
    return NULL;
}
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return ERROR;
}
static const char *refuse(BeCall *call) {
    return "its library is missing";
}
BE_PLUGIN(registrar) {
    static const char *const options[] = {"passes", NULL};
    BeWorkload workload = {sizeof workload, "ones", .largest = 64, .options = options,
                           .describe = describe, .verify = verify};
    BeVariant variants[] = {
        {sizeof(BeVariant), "ones", "absent", BE_CPU, .open = refuse, .run = run},
        {sizeof(BeVariant), "ones", "present", BE_CPU, .run = run}};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, 2);
}
"""
BRIEFLY = ("--cpu-only", "--budget=0.1s")


class SingleCase(Case):
    def plugin(self, error=0):
        return "--plugin", self.compile(PLUGIN, "ones.so", flags=[f"-DERROR={error}"])

    def test_a_wrong_answer_is_named_before_a_missing_library(self):
        said = self.breakeven("ask", *self.plugin(error=250), *BRIEFLY, status=1).stderr
        self.assertEqual(said.count("present failed the check"), 1, said)
        self.assertIn("its error is 250 times what is allowed", said)
        self.assertNotIn("missing", said)

    @unittest.skipUnless(can_check("solve"), "needs a LAPACK")
    def test_wilkinsons_matrix_fails_its_check(self):
        """Partial pivoting doubles its elements in each step. LAPACK gets the transpose."""
        edge = 80
        rows = (
            [1 if i in (j, edge - 1) else -1 if j > i else 0 for j in range(edge)]
            for i in range(edge)
        )
        (self.folder / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        said = self.breakeven("ask", "solve", "--input=a.csv", *BRIEFLY, status=1).stderr
        self.assertRegex(said, r"failed the check of its answer: its error is \S+ times")
        self.assertNotIn("found", said)

    def test_an_option_counts_as_it_was_typed(self):
        plugin = self.plugin()
        for out, typed in enumerate(["1000", "1,000", "1k", "1e3"]):
            flags = [f"--set=passes={typed}", "--sweep=passes", "--out", out]
            answer = self.json("ask", *plugin, *flags, *BRIEFLY)
            self.assertEqual(answer["params"], "dtype=f32 passes=1000", typed)

    def test_an_option_that_is_no_count_is_measured_as_given(self):
        flags = ["--set=passes=2.5", "--sweep=passes", "--out=out"]
        answer = self.json("ask", *self.plugin(), *flags, *BRIEFLY)
        self.assertEqual(answer["params"], "dtype=f32 passes=2.5")
        self.assertEqual(rows_of(self.folder / "out/timings.csv")[0]["params"], answer["params"])

    def test_saving_replaces_no_results(self):
        def ask(*flags, status=0):
            return self.breakeven("ask", "sort", "--size=8", *BRIEFLY, *flags, status=status).stderr

        out = self.folder / "out"
        out.mkdir()
        for name in ["machine", "timings", "rounds", "ceilings", "energy"]:
            said = ask("--out=out", f"--save-output=./out/{name}.csv", status=2)
            self.assertIn("would replace a file of results", said)
        self.assertEqual([*out.iterdir()], [])

        ask("--out=out", "--save-output=out/sorted.csv")
        self.assertEqual(len((out / "sorted.csv").read_text().split()), 8)
        stored = (out / "timings.csv").read_bytes()
        (self.folder / "link.csv").symlink_to(out / "timings.csv")
        for path in ["out/timings.csv", "link.csv"]:
            ask("--save-output", path, status=2)
        self.assertEqual((out / "timings.csv").read_bytes(), stored)

        for _ in range(2):  # outside a results folder, the name is free
            ask("--save-output=timings.csv")

    def test_steps_are_stated_only_where_the_copies_were_timed(self):
        """A hot run times no phases in the other situations."""
        for situation, has_steps in [("hot", True), ("cold", False)]:
            flags = ["--size=13312", "--dtype=f32", "--situation", situation]
            answer = self.json("ask", "cg", *flags, "--machine", ROOT / "data/machines/h200/all")
            self.assertEqual(answer["upload_s"] is not None, has_steps)
            self.assertEqual("steps" in [row["topic"] for row in answer["would_flip"]], has_steps)


unittest.main()
