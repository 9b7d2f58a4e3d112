"""`ask` keeps to its budget, or says first that it cannot. Calls are counted, and not timed."""

import os
import unittest

from blackbox import FAKE, NO_GPU, Case, rows_of

# Each call of a variant sleeps for its items, and says so. The fake device's clock needs no sleep.
PLUGIN = r"""
#include <breakeven.h>
#include <stdio.h>
#include <unistd.h>
__attribute__((weak)) void fake_charge_cpu(double seconds);
static const char *describe(const BeRequest *request, BeProblem *problem) {
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_F32, 1);
    problem->work = (double)request->size;
    return NULL;
}
static const char *nap(const BeCall *call, size_t microseconds) {
    fprintf(stderr, "nap %zu\n", microseconds * call->count);
    if (fake_charge_cpu)
        fake_charge_cpu(1e-6 * microseconds * call->count);
    else
        usleep(microseconds * call->count);
    for (size_t i = 0; i < call->count; i++)
        ((float *)call->buffers[0])[i] = 1;
    return NULL;
}
static const char *quick(const BeCall *call) { return nap(call, 10); }
static const char *slow(const BeCall *call) { return nap(call, 15); }
static double verify(const BeProblem *problem, void *const *buffers, const void *reference) {
    return ((float *)buffers[0])[problem->items - 1] == 1 ? 0 : 2;
}
BE_PLUGIN(registrar) {
    BeWorkload workload = {sizeof workload, "nap", .smallest = 64, .describe = describe,
                           .verify = verify};
    BeVariant variants[] = {
        {sizeof(BeVariant), "nap", "slow", BE_CPU, .traits = BE_SERIAL, .run = slow},
        {sizeof(BeVariant), "nap", "quick", BE_CPU, .traits = BE_SERIAL, .run = quick}};
    registrar->add_workload(registrar, &workload);
    registrar->add_variants(registrar, variants, 2);
}
"""


class Budget(Case):
    def ask(self, size, budget, program=FAKE):
        """Its messages, and the seconds that each call slept."""
        plugin = self.compile(PLUGIN, "nap.so")
        arguments = ["--plugin", plugin, "--size", size, "--budget", budget, "--out", "out"]
        done = self.breakeven("ask", *arguments, "--cpu-only", program=program, **NO_GPU)
        lines = done.stderr.splitlines()
        naps = [int(line[4:]) / 1e6 for line in lines if line.startswith("nap ")]
        return " ".join(" ".join(lines).split()), naps

    def statuses(self):
        return {row["variant"]: row["status"] for row in rows_of(self.folder / "out/timings.csv")}

    def test_long_calls_are_few(self):
        said, naps = self.ask(100_000, "3s")
        self.assertLessEqual(sum(naps), 3)
        self.assertNotIn("more than the budget", said)
        self.assertEqual(self.statuses(), {"quick": "ok", "slow": "too-slow"})

    def test_a_call_longer_than_the_budget_is_announced_and_is_no_hang(self):
        said, naps = self.ask(700_000, "1s", program="breakeven")
        self.assertEqual([nap for nap in naps if nap > 1], [7])
        self.assertLess(said.index("more than the budget of 1 s"), said.index("nap 7000000"))
        self.assertIn("no time for 1 of", said)

    def test_one_thread_is_timed_though_a_stalled_team_has_spent_the_budget(self):
        """Two threads that spin on one CPU take a time slice for each barrier."""
        allowed = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {min(allowed)})
        asked = ["cg", "--size=10", "--steps=10", "--threads=2", "--budget=0.05s", "--cpu-only"]
        spinning = {"OMP_WAIT_POLICY": "active", "GOMP_SPINCOUNT": "infinite"}
        self.breakeven("ask", *asked, "--out=out", **spinning)
        rows = rows_of(self.folder / "out/timings.csv")
        timed = {(row["variant"], row["threads"]) for row in rows if row["status"] == "ok"}
        self.assertIn(("tuned", "1"), timed)

    def test_short_calls_are_never_left_out(self):
        said, _ = self.ask(10, "1ms")
        self.assertNotIn("no time for 1 of", said)
        self.assertEqual(self.statuses(), {"quick": "ok", "slow": "ok"})


unittest.main()
