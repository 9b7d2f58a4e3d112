"""Every claim gets every verdict from some imagined machine."""

import unittest

from blackbox import Case
from imagined import SWEEPS, Machine

FREE_LINK = {"link": 1e14, "pageable_link": 1e14}
SLOW_LINK = {"link": 1e6, "pageable_link": 1e6}
WEAK_GPU = {"gpu_flops": 5e11, "gpu_bytes": 5e10}

# For each claim, the machines on which it holds, holds partly, and fails.
MACHINES = {
    "bulk-arithmetic": (FREE_LINK, {}, WEAK_GPU),
    "branches": ({"gpu_slowdown": {"tree": 5}}, {}, {"divergence": 1}),
    "nn-forward": ({}, {"cpu_flops": 1e14, "cpu_bytes": 1e13}, SLOW_LINK),
    "nn-backward": ({"gpu_slowdown": {"mlp-train": 20}}, {"gpu_slowdown": {"mlp-train": 1.5}}, {}),
    "poor-parallelism": ({"chain_speed": 2.5}, {"chain_speed": 1.3}, {}),
    "raw-compute": ({}, {"gpu_flops": 5e12}, WEAK_GPU),
    "transfers": ({}, SLOW_LINK, FREE_LINK),
    "sort-tie": (SLOW_LINK, {}, FREE_LINK),
    "big-loops": ({"launch_s": 2e-3}, {}, {"context_s": 1e-4}),
    "efficiency": ({"peak_margin": 3}, {}, {"watts": 70}),
}


class Claims(Case):
    def judge(self, **numbers):
        folder = Machine(**numbers).write(self.folder / "imagined")
        return {claim["id"]: claim for claim in self.json("claims", folder)}

    def test_each_verdict_flips(self):
        self.assertEqual(list(self.judge()), list(MACHINES))
        for name, machines in MACHINES.items():
            for verdict, numbers in zip(("holds", "partly", "fails"), machines, strict=True):
                with self.subTest(name=name, verdict=verdict):
                    claim = self.judge(**numbers)[name]
                    self.assertEqual(claim["verdict"], verdict, claim["evidence"])

    def test_missing_data_leaves_claims_untested(self):
        self.assertEqual(
            {claim["verdict"] for claim in self.judge(sweeps=[]).values()}, {"untested"}
        )
        claims = self.judge(sweeps=[sweep for sweep in SWEEPS if sweep[0] == "sort"])
        tested = [name for name, claim in claims.items() if claim["verdict"] != "untested"]
        self.assertEqual(tested, ["sort-tie", "big-loops"])

    def test_sweeps_cut_short_leave_claims_untested(self):
        cut = [(*sweep[:3], sweep[3][:3], sweep[4]) for sweep in SWEEPS]
        claims = self.judge(sweeps=cut)
        tested = [name for name, claim in claims.items() if claim["verdict"] != "untested"]
        self.assertEqual(tested, [])
        only_long = [(*SWEEPS[0][:3], [4096], SWEEPS[0][4])]
        self.assertEqual(self.judge(sweeps=only_long)["big-loops"]["verdict"], "untested")

    def test_tf32_never_enters_an_f32_verdict(self):
        sweeps = [("matmul", "dtype=tf32", *SWEEPS[0][2:]), *SWEEPS[2:]]
        self.assertEqual(self.judge(sweeps=sweeps)["bulk-arithmetic"]["verdict"], "untested")

    def test_figures(self):
        claims = self.judge()
        self.assertIn("slows plain code by 12.0× (", claims["branches"]["evidence"])
        self.assertIn("600 W and 1.80 J", claims["efficiency"]["evidence"])
        self.assertIn("CPU energy: not available", claims["efficiency"]["evidence"])
        self.assertIn("GPU energy: not available", self.judge(watts=0)["efficiency"]["evidence"])

    def test_a_mig_slices_watts_are_the_whole_cards(self):
        self.assertNotIn("whole card", self.judge()["efficiency"]["evidence"])
        mig = {"facts": {"gpu": "NVIDIA A100-PCIE-40GB MIG 3g.20gb"}}
        claim = self.judge(**mig)["efficiency"]
        self.assertIn("the whole card's", claim["evidence"])
        self.assertEqual(claim["verdict"], self.judge(watts=0)["efficiency"]["verdict"])


unittest.main()
