"""What is made of the GPU's sensors, with an imitation of NVML beside the fake device."""

import os
import unittest

from blackbox import FAKE, Case, rows_of

# Two cards from before Volta, so with no energy counter. The second is ours: it is too hot, sits in
# a narrow slot, and is kept busy by our own start.
NVML = """
#include <stdlib.h>
#include <string.h>
static unsigned cards[] = {0, 1};
#define READS(name, type, value) \\
    int nvmlDeviceGet##name(unsigned *card, type *to) { *to = value; return 0; }
int nvmlInit_v2(void) { return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned i, void **card) { *card = cards + i; return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **card) {
    *card = cards + !strcmp(id, "0000:3B:00.0");
    return 0;
}
int nvmlDeviceGetTotalEnergyConsumption(void *card, void *to) { return 3; }
READS(Index, unsigned, *card)
READS(UtilizationRates, unsigned, !*card ? 55 : getenv("FAKE_STARTED") ? 99 : 7)
READS(CurrentClocksThrottleReasons, unsigned long long, 0x20)
READS(MaxPcieLinkGeneration, unsigned, 3)
READS(MaxPcieLinkWidth, unsigned, 16)
READS(CurrPcieLinkGeneration, unsigned, 3)
READS(CurrPcieLinkWidth, unsigned, 4)
"""
SLICE = "NVIDIA A100-PCIE-40GB MIG 3g.20gb"


class Sensors(Case):
    def setUp(self):
        super().setUp()
        self.compile(NVML, "libnvidia-ml.so.1")
        folders = filter(None, [str(self.folder), os.environ.get("LD_LIBRARY_PATH")])
        self.card = {"LD_LIBRARY_PATH": os.pathsep.join(folders), "FAKE_PCI_ID": "0000:3B:00.0"}

    def facts(self, *command, **environment):
        """A simulated run is measured and stored, but gets no report."""
        status = 2 if command[0] == "run" else 0
        self.breakeven(
            *command, "--out", "out", status=status, program=FAKE, **self.card, **environment
        )
        return {row["key"]: row["value"] for row in rows_of(self.folder / "out/machine.csv")}

    def test_throttling_and_the_link_need_no_energy_counter(self):
        facts = self.facts("run", "toy", "--budget", "1000s")
        self.assertEqual((facts["gpu_throttled"], facts["link_lanes"]), ("heat", "4"))
        self.assertNotIn("gpu_sensors", facts)

    def test_one_question_checks_the_link_too(self):
        facts = self.facts("ask", "toy")
        self.assertEqual((facts["link_lanes"], facts["link_rated_lanes"]), ("4", "16"))

    def test_our_own_start_does_not_count_as_busy(self):
        self.assertEqual(self.facts("ask", "toy")["gpu_busy_percent"], "7")

    def test_a_slice_has_the_whole_cards_sensors(self):
        stored = self.facts("ask", "toy", FAKE_NAME=SLICE)
        listed = self.json("info", program=FAKE, FAKE_NAME=SLICE, **self.card)["gpus"][0]
        self.assertIn("whole card", stored["gpu_sensors"])
        self.assertIn("whole card", listed["sensors"])


unittest.main()
