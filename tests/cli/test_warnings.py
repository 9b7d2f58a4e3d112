"""Each warning comes from its cause, with a remedy, and not otherwise."""

import unittest

from blackbox import Case
from imagined import SWEEPS, Machine

MATMUL = SWEEPS[:1]
RATED = {"link_rated_generation": 5, "link_rated_lanes": 16}
CAUSES = [
    ({"scatter": 0.3}, "uncertain by more than 25%", "idle machine"),
    ({"facts": {"duration_s": ""}}, "did not finish", "again"),
    ({"rounds": 1}, "measured once only", "--budget"),
    ({"facts": {"cpu_others_share": 0.3}}, "Other processes took 30%", "whole node"),
    ({"facts": {"cpu_stolen_share": 0.2}}, "hypervisor withheld 20%", "whole node"),
    ({"facts": {"gpu_busy_percent": 90}}, "90% busy", "--device"),
    ({"facts": {"gpu_throttled": "heat"}}, "because of heat", "cooling"),
    ({"facts": {"cpu_quota": 4}}, "16 threads ran on a quota of 4", "--threads"),
    ({"facts": {"blas_replaced_kernel": "Prescott"}}, "slow kernel Prescott", "OPENBLAS_CORETYPE"),
    ({"blas_slowdown": 2}, "at 50% of our own", "--blas"),
    ({"facts": {**RATED, "link_generation": 3, "link_lanes": 8}}, "as PCIe 3 ×8", "slot"),
    ({"facts": RATED, "link": 2e10}, "20.0 GB/s on a link rated at 63.0 GB/s", "slot"),
    ({"pageable_link": 2e9}, "edge of the sweep for matmul (plain copies)", "--full"),
    ({"peak_margin": 0.5}, "of the arithmetic ceiling", "run again"),
]


class Warnings(Case):
    def warnings(self, **numbers):
        folder = Machine(sweeps=MATMUL, **numbers).write(self.folder / "imagined")
        return " ".join(self.report(folder).stderr.split())

    def test_a_healthy_machine_gets_none(self):
        facts = {**RATED, "link_generation": 5, "link_lanes": 16, "cpu_others_share": 0.01}
        self.assertNotIn("warning", self.warnings(facts=facts))

    def test_each_has_its_cause_and_remedy(self):
        for numbers, cause, remedy in CAUSES:
            with self.subTest(cause=cause):
                text = self.warnings(**numbers)
                self.assertIn(cause, text)
                self.assertIn(remedy, text)
                page = (self.folder / "imagined/report.html").read_text(encoding="utf-8")
                self.assertIn(cause, page)

    def test_many_close_races_are_counted_and_not_cut_off(self):
        sweeps = [("matmul", f"dtype=f32 n={n}", *MATMUL[0][2:]) for n in range(1, 20)]
        folder = Machine(sweeps=sweeps, pageable_link=2e9, staged_link=3e10).write(
            self.folder / "a"
        )
        self.assertIn("; and 15 more. `breakeven run", " ".join(self.report(folder).stderr.split()))

    def test_a_command_in_a_remedy_is_code_in_the_page(self):
        self.warnings(facts={"gpu_throttled": "heat"})
        page = (self.folder / "imagined/report.html").read_text(encoding="utf-8")
        self.assertIn("limit with <code>nvidia-smi -q</code>.", page)


unittest.main()
