"""When OpenMP gives fewer threads than were asked for, answers stay right and rows stay true."""

import unittest

from blackbox import FAKE, Case, rows_of

# With each, the largest team that a run of four threads gets.
LIMITS = [
    ({"OMP_MAX_ACTIVE_LEVELS": "0"}, 1),
    ({"OMP_THREAD_LIMIT": "2"}, 2),
    ({"OMP_DYNAMIC": "true"}, 4),
]
COUNTING = """
#include <breakeven.h>
#include <omp.h>
static const char *run(const BeCall *call) {
    const float *x = call->buffers[0], *y = call->buffers[1];
    double sum = 0;
    int team = 0;
#pragma omp parallel reduction(+ : team)
    team++;
    for (size_t i = 0; i < call->count; i++)
        sum += (double)x[i] * y[i];
    *(float *)call->buffers[2] = (float)sum;
    return team == call->threads ? NULL : "the team is short";
}
BE_PLUGIN(registrar) {
    BeVariant mine = {sizeof mine, "dot", "counting", BE_CPU, BE_F32, .run = run};
    registrar->add_variants(registrar, &mine, 1);
}
"""


class Teams(Case):
    def test_every_variant_is_right_in_a_short_team(self):
        """`check` asks for three and for eight threads, whatever the machine has."""
        ours = [row for row in self.json("list") if row["variant"] == "tuned"]
        workloads = {row["workload"] for row in ours if row["side"] == "cpu"}
        widest = self.json("info")["cpu_isa"]
        for limit, _ in LIMITS[:2]:
            with self.subTest(limit=limit):
                rows = self.json("check", "--cpu-only", "--isa", widest, **limit)
                self.assertLessEqual(workloads, {row["workload"] for row in rows if row["passed"]})

    def test_staged_copies_are_whole(self):
        for limit, _ in LIMITS:
            with self.subTest(limit=limit):
                case = ("dot", "--size", 100003, "--dtype", "f32", "--isa", "baseline")
                rows = self.json("check", *case, "--threads", 4, program=FAKE, **limit)
                self.assertEqual([row["on"] for row in rows], ["baseline and gpu"])

    def test_a_row_has_the_threads_that_it_claims(self):
        plugin = self.compile(COUNTING, "counting.so", flags=["-fopenmp"])
        case = ("--plugin", plugin, "--size", 1000, "--threads", 4, "--cpu-only", "--blas", "none")
        for limit, team in LIMITS:
            with self.subTest(limit=limit):
                self.breakeven("run", *case, "--quick", "--out", team, PATH="", **limit)
                rows = rows_of(self.folder / f"{team}/timings.csv")
                self.assertIn("counting", {row["variant"] for row in rows})
                self.assertEqual(max(int(row["threads"]) for row in rows), team)


unittest.main()
