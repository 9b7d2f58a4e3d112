"""The man page and the bash completion say what the program's own help says."""

import os
import re
import shutil
import subprocess
import unittest

from blackbox import BUILD, ROOT, Case

COMPLETE = """
source "$1"
shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_breakeven "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


class Help(Case):
    def commands(self):
        listed = self.breakeven("--help").stdout.split("examples:")[0]
        names = re.findall(r"^  ([a-z][\w-]*)", listed, re.MULTILINE)
        self.assertLessEqual({"run", "ask", "report"}, set(names))
        return names

    def complete(self, *words):
        script, program = ROOT / "cmake/completion.bash", BUILD / "breakeven"
        command = ["bash", "-c", COMPLETE, "bash", script, program, *words]
        return set(subprocess.check_output(command, text=True, cwd=self.folder).split())

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_man_page_has_every_word_of_the_help(self):
        command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", BUILD / "breakeven.1"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        page = "".join(done.stdout.split())
        for name in self.commands():
            text = self.breakeven(name, "--help").stdout.removeprefix("usage:")
            text = text.replace("examples:", "Examples:").replace("`", "")
            self.assertIn("".join(text.split()), page, name)
        self.assertIn("85stoppedearly", page)

    def test_commands_and_flags_complete(self):
        self.assertEqual(self.complete(""), {*self.commands(), "--help", "--version"})
        self.assertEqual(self.complete("rep"), {"report"})
        self.assertEqual(self.complete("run", "--qu"), {"--quick"})
        self.assertEqual(self.complete("claims", "--"), {"--format", "--help"})

    def test_values_complete(self):
        self.assertEqual(self.complete("run", "--format", ""), {"table", "csv", "json"})
        self.assertEqual(self.complete("run", "--format", "=", "j"), {"json"})
        self.assertEqual(self.complete("ask", "--header", ""), {"yes", "no"})
        self.assertEqual(self.complete("run", "--isa", "av"), {"avx2", "avx512"})
        self.assertEqual(self.complete("run", "--quick", "ml"), {"mlp-forward", "mlp-train"})
        self.assertEqual(self.complete("jobs", ""), {"slurm", "condor"})

    def test_file_names_are_left_to_bash(self):
        for words in (["report", ""], ["run", "--out", ""], ["ask", "--blas", ""], ["no", "-"]):
            self.assertEqual(self.complete(*words), set(), words)

    def test_typed_words_stay_text(self):
        self.complete("run", "--$(touch ran)", "`touch ran`")
        self.assertEqual(os.listdir(self.folder), [])


unittest.main()
