"""What the first release stored, and what scripts rely on, as frozen in format-1/."""

import json
import re
import unittest

from blackbox import FAKE, ROOT, Case, rows_of

FROZEN = ROOT / "tests/format-1"
INTERFACE = json.loads((FROZEN / "interface.json").read_text())


class Promises(Case):
    def test_stored_results_open_whole(self):
        self.report(FROZEN / "results", "--out", "out")
        for name in ("breakeven.csv", "speedups.csv"):
            then, now = rows_of(FROZEN / "results" / name), rows_of(self.folder / "out" / name)
            self.assertEqual([{key: row[key] for key in then[0]} for row in now], then)
        page = (self.folder / "out/report.html").read_text()
        for row in rows_of(FROZEN / "results/machine.csv"):
            self.assertIn(row["key"], page)
        timed = [row for row in rows_of(FROZEN / "results/timings.csv") if row["status"] == "ok"]
        self.assertEqual(len(rows_of(self.folder / "out/roofs.csv")), len(timed))

    def test_commands_keep_their_flags(self):
        for command, flags in INTERFACE["flags"].items():
            now = re.findall(
                r"^  (--[\w-]+)", self.breakeven(command, "--help").stdout, re.MULTILINE
            )
            self.assertLessEqual(set(flags.split()), set(now), command)

    def test_json_keeps_its_keys(self):
        for line, keys in INTERFACE["keys"].items():
            words = [FROZEN / "results" if word == "DIR" else word for word in line.split()]
            data = self.json(*words, program=FAKE, PATH="")
            self.assertLessEqual(
                set(keys.split()), set(data[0] if isinstance(data, list) else data), line
            )


unittest.main()
