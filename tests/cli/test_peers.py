"""The peer benchmark puts its own data into the harness's buffers, where it must still verify."""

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


class Peers(unittest.TestCase):
    def test_the_digits_verify_in_place_of_rows_that_repeat(self):
        files = [BUILD / "libpeer_bridge.so", DIGITS, ROOT / "data/inputs/digits-lightgbm.txt"]
        command = [PYTHON, "-B", "-c", SCORE_DIGITS, *files]
        printed = subprocess.check_output(command, cwd=ROOT / "bench/peers", text=True)
        self.assertEqual(printed.split(), ["True", "True"])


if __name__ == "__main__":
    unittest.main()
