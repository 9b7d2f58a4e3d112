"""`make` asks apt for a missing package once. A script stands in for apt-get."""

import shutil
import subprocess
import unittest

from blackbox import ROOT, Case, skip

if not shutil.which("make"):
    skip("needs make")

STAND_INS = {
    "apt-get": 'echo "$*" >>"$ASKED"; echo "E: no network" >&2; exit 100',
    "id": "echo 0",
}


class Setup(Case):
    def make(self, *settings):
        """With a PATH that lacks all but a few tools. Returns what apt was asked, and stderr."""
        tools, asked = self.folder / "bin", self.folder / "asked"
        if not tools.exists():
            tools.mkdir()
            for name in ("sh", "env", "grep", "mkdir", "dirname", "nproc"):
                (tools / name).symlink_to(shutil.which(name))
            for name, script in STAND_INS.items():
                (tools / name).write_text(f"#!/bin/sh\n{script}\n")
                (tools / name).chmod(0o755)
        asked.write_text("")
        line = [shutil.which("make"), "-C", ROOT, "setup", f"BUILD={self.folder}/build", *settings]
        environment = {"PATH": str(tools), "ASKED": str(asked)}
        done = subprocess.run(line, env=environment, capture_output=True, text=True, check=True)
        self.assertRegex(done.stdout, "run: sudo apt-get install .*gnuplot-nox")
        return asked.read_text(), done.stderr

    def test_with_no_network_each_package_is_tried_once(self):
        self.assertRegex(self.make()[0], r"update\n.* install .*gnuplot-nox")
        self.assertEqual(self.make(), ("", ""))
        self.assertRegex(self.make("SETUP=python3")[0], r" install python3\n$")
        self.assertEqual(self.make("SETUP=python3"), ("", ""))


unittest.main()
