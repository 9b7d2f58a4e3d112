"""What the releases stored, and what scripts rely on, as frozen in the folders beside this file."""

import json
import platform
import re
import shutil
import sys
import unittest
from ctypes.util import find_library
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from blackbox import BUILD, FAKE, NO_GPU, RECORDED, ROOT, Case, rows_of
from has_llvm import HAS_LLVM

FIRST = ROOT / "tests/compat/format-1"
SECOND = ROOT / "tests/compat/release-0.2"
THIRD = ROOT / "tests/compat/release-0.3"
RESULTS = {
    FIRST: ("breakeven.csv", "speedups.csv"),
    SECOND: ("breakeven.csv", "headline.csv"),
}
RELEASES = (FIRST, SECOND, THIRD)
IDENTITY = {"workload", "params", "axis", "position", "mode", "data", "largest", "outcome"}
# It ran the program twice, which repeated whatever that did to its files.
REMOVED_FLAGS = {"watch": {"--bytes"}}
CAN_RUN_SAVED = (
    HAS_LLVM
    and platform.machine() == "x86_64"
    and " avx2 " in Path("/proc/cpuinfo").read_text()
    and find_library("omp") == "libomp.so.5"
)


def interface_of(release):
    return json.loads((release / "interface.json").read_text())


class Promises(Case):
    def assert_agrees(self, stored, row):
        """What is worked out from the rounds may move, if its range still overlaps."""
        self.assertLessEqual(stored.keys(), row.keys())
        for key in stored.keys() & IDENTITY:
            self.assertEqual(row[key], stored[key])
        for low, high in (("low", "high"), ("speedup_low", "speedup_high")):
            if low in stored:
                self.assertLessEqual(float(row[low]), float(stored[high]))
                self.assertLessEqual(float(stored[low]), float(row[high]))

    def test_stored_results_open_whole(self):
        for release, tables in RESULTS.items():
            frozen, out = release / "results", self.folder / release.name
            self.report(frozen, "--out", out)
            for name in tables:
                then, now = rows_of(frozen / name), rows_of(out / name)
                for stored, row in zip(then, now, strict=True):
                    self.assert_agrees(stored, row)
            page = (out / "report.html").read_text()
            for row in rows_of(frozen / "machine.csv"):
                self.assertIn(row["key"], page)
            timed = [row for row in rows_of(frozen / "timings.csv") if row["status"] == "ok"]
            self.assertEqual(len(rows_of(out / "roofs.csv")), len(timed))

    def test_a_recording_opens_whole(self):
        recording = shutil.copytree(SECOND / "recording", self.folder / "recording")
        answer = self.json("watch", recording, "--machine", RECORDED, **NO_GPU)
        now = {site["name"]: site for site in answer["sites"]}
        for then in rows_of(SECOND / "recording/sites.csv"):
            self.assertEqual(now[then["name"]]["cpu_s"], float(then["cpu_s"]))
        product, region = now["dgemm"], now["mix.c:5"]
        self.assertEqual((product["calls"], product["bytes_in"]), (30, 2 * 8 * 1024**2))
        self.assertEqual((region["threads"], region["bytes_in"]), (2, 758415360 // 30))
        self.assertGreater(product["own_cpu_s"], 0)  # from measured/

    def test_a_recording_with_packages_opens_whole(self):
        recording = shutil.copytree(THIRD / "recording", self.folder / "recording")
        answer = self.json("watch", recording, "--machine", RECORDED, **NO_GPU)
        then = rows_of(THIRD / "recording/sites.csv")
        self.assertCountEqual(
            [(site["name"], site["calls"], site["cpu_s"]) for site in answer["sites"]],
            [(site["name"], int(site["calls"]), float(site["cpu_s"])) for site in then],
        )
        product = next(site for site in answer["sites"] if site["name"] == "dgemm")
        self.assertEqual((product["shape"], product["package"]), ("600x600x600", "NumPy"))
        self.assertGreater(product["own_cpu_s"], 0)  # from measured/

    @unittest.skipUnless(CAN_RUN_SAVED, "needs LLVM, x86-64 with AVX2, and libomp.so.5")
    def test_a_saved_program_runs(self):
        """The sample leaves out the OpenMP libraries that were saved with it."""
        saved = shutil.copytree(THIRD / "saved", self.folder / "saved")
        on_fake = {"program": FAKE, "LD_LIBRARY_PATH": str(BUILD / "fake_cuda")}
        answer = self.json("try", saved, "--no-sandbox", "--threads=2", **on_fake)
        (loop,) = answer["loops"]
        self.assertEqual((loop["loop"], loop["runs"], loop["iterations"]), ("squares.c:11", 3, 500))
        self.assertEqual((loop["on_gpu"], answer["same_output"]), (True, True))
        self.assertLessEqual(set(interface_of(THIRD)["program_keys"].split()), set(answer))
        self.assertLessEqual(set(interface_of(THIRD)["loop_keys"].split()), set(loop))

    @unittest.skipUnless(HAS_LLVM, "needs LLVM")
    def test_a_tried_file_means_what_it_did(self):
        ring = [i * i % 16 for i in range(32)]
        for _ in range(3):
            sums = [ring[(5 * i + 3) % 32] + ring[(i + 1) % 32] for i in range(32)]
            ring = [max(sums) - value for value in sums]
        flags = ["--cpu-only", "--budget=0.1s", "--save-output=ring.csv"]
        self.breakeven("try", SECOND / "loop.c", *flags)
        self.assertEqual([*map(float, (self.folder / "ring.csv").read_text().split())], ring)

    def test_commands_keep_their_flags(self):
        for release in RELEASES:
            for command, flags in interface_of(release)["flags"].items():
                text = self.breakeven(command, "--help").stdout
                now = re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
                gone = set(flags.split()) - set(now)
                self.assertEqual(
                    gone, REMOVED_FLAGS.get(command, set()) & set(flags.split()), command
                )

    def test_json_keeps_its_keys(self):
        places = {"RECORDING": shutil.copytree(SECOND / "recording", self.folder / "recording")}
        for release in RELEASES:
            places["DIR"] = (release if release in RESULTS else SECOND) / "results"
            for line, keys in interface_of(release)["keys"].items():
                words = [places.get(word, word) for word in line.split()]
                data = self.json(*words, program=FAKE, PATH="")
                self.assertLessEqual(
                    set(keys.split()), set(data[0] if isinstance(data, list) else data), line
                )


unittest.main()
