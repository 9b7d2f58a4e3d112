"""The peer benchmark: its own data must verify in the harness, and no stall may turn a row."""

import os
import subprocess
import unittest

from blackbox import BUILD, DIGITS, PYTHON, ROOT, debian_has, skip

if os.environ.get("SANITIZED") or not debian_has("numpy"):
    skip("needs Debian's NumPy, and a library that Python can load")

SCORE_DIGITS = """
import pathlib, sys
import numpy as np
from harness import Harness, replace_rows

bridge, table, model = map(pathlib.Path, sys.argv[1:])
harness, digits = Harness(bridge, 2), np.loadtxt(table, delimiter=",", dtype="f4")[:, :-1]
for count in (1, 30000):
    harness.load("tree", f"size={count}", model)
    sets = [harness.array(0, "f4", i).reshape(count, -1) for i in range(harness.sets)]
    replace_rows(sets, digits)
    harness.time("tuned", "host", 2)  # raises if the answer is wrong
    print(np.array_equal(sets[0][: len(digits)], digits[:count]))
"""

# Each entry plays a list of times back. Its best entry stalls in the heat, and in most turns.
RACE = """
import itertools, pathlib, sys
from harness import Harness
from race import race

def entry(name, *times):
    played = itertools.cycle(times)
    return name, lambda: next(played)

def ours():
    harness.time("tuned", "host", 1)
    return 0.01

harness = Harness(pathlib.Path(sys.argv[1]), 1)
harness.load("matmul", "size=256")
peers = [entry("steady", 0.02), entry("stalling", 0.05, 0.009, 0.04, 0.06, 0.009, 0.05)]
row = race(harness, "case", [("ours", ours)], peers, 1)
print(row.peer, round(row.ratio, 6), row.roof, row.share == row.roof_s / row.ours_s > 0)
"""


class Peers(unittest.TestCase):
    def test_the_digits_verify_in_place_of_rows_that_repeat(self):
        files = [BUILD / "libpeer_bridge.so", DIGITS, ROOT / "data/inputs/digits-lightgbm.txt"]
        command = [PYTHON, "-B", "-c", SCORE_DIGITS, *files]
        printed = subprocess.check_output(command, cwd=ROOT / "bench/peers", text=True)
        self.assertEqual(printed.split(), ["True", "True"])

    def test_a_stalling_peer_keeps_its_quiet_time_and_the_row_has_its_roof(self):
        command = [PYTHON, "-B", "-c", RACE, BUILD / "libpeer_bridge.so"]
        printed = subprocess.check_output(command, cwd=ROOT / "bench/peers", text=True)
        self.assertRegex(printed, "^stalling 0.9 (arithmetic|memory) True$")


if __name__ == "__main__":
    unittest.main()
