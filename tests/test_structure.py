"""Each fact is declared once: names stay in their own files, and no module leans on itself."""

import graphlib
import re
import unittest

from blackbox import ROOT, Case

FOLDERS = ["bench", "cpu", "kernels"]
SOURCES = [
    path.relative_to(ROOT)
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cu", ".cuh")
]
# The claims, the migration table, help's examples and the peer benchmark.
MAY_NAME = r"bench/(\w+/claims\.c|results/migration\.c|cli/main\.c|peers/.*)"
# Words that are spelt like a variant or a workload: flags, a fact, libraries, a routine and copies.
HOMONYMS = {
    "tuned": ["bench/results/mode.h"],
    "dot": ["bench/watch/routines.c"],
    "launches": ["bench/cli/options.c", "bench/cli/estimating.c"],
    "blas": ["bench/cli/options.c", "bench/machine/facts.c", "bench/plan/recall.c"],
    **dict.fromkeys(
        ["cublas", "mkl", "openblas", "lapack", "fftw", "cufft", "cusolver", "cusparse", "cudnn"],
        ("bench/results/results.c", "kernels/libraries.cu"),
    ),
}
HOMONYMS["openblas"] += ("bench/report/advice.c",)  # in the file name of a watched program's BLAS
GROUPS = re.findall(r"^WORKLOAD\((\w+),", (ROOT / "bench/workloads/list.h").read_text(), re.M)


def group_of(path):
    """The line of list.h that a file belongs to, if any."""
    own = rf"(bench/workloads|cpu|kernels)/({'|'.join(GROUPS)})[._/]"
    found = re.match(own, str(path))
    return found and found[2]


def files_naming(name):
    return [
        path
        for path in SOURCES
        if f'"{name}"' in (ROOT / path).read_text() and not re.fullmatch(MAY_NAME, str(path))
    ]


class Structure(Case):
    def test_a_workload_is_named_in_its_own_files_alone(self):
        for name in {row["workload"] for row in self.json("list")}:
            files = [path for path in files_naming(name) if str(path) not in HOMONYMS.get(name, [])]
            self.assertEqual(len({group_of(path) for path in files}), 1, (name, files))
            self.assertIsNotNone(group_of(files[0]), name)

    def test_a_variant_is_named_in_workloads_files_alone(self):
        for name in {row["variant"] for row in self.json("list")}:
            strays = {str(path) for path in files_naming(name) if not group_of(path)}
            self.assertLessEqual(strays, set(HOMONYMS.get(name, [])), name)

    def test_params_are_read_back_in_results_alone(self):
        readers = [p for p in SOURCES if "key_read_params(" in (ROOT / p).read_text()]
        self.assertEqual({str(path.parent) for path in readers}, {"bench/results"})

    def test_nothing_prints_where_a_plugin_does(self):
        """With a plug-in loaded, the C library's stdout leads to stderr: use our_stdout()."""
        direct = re.compile(r"\bstdout\b|\b(printf|puts|putchar)\(")
        printers = {
            str(path)
            for path in SOURCES
            if path.parts[1] != "peers" and direct.search((ROOT / path).read_text())
        }
        self.assertEqual(printers, {"bench/support/streams.c"})

    def test_no_module_includes_itself_in_a_circle(self):
        """A module is a header with its source, but a workload's header only names buffers."""
        leans_on = {}
        for path in (path for path in SOURCES if path.parts[0] == "bench"):
            module = path if path.suffix == ".c" and path.stem in GROUPS else path.with_suffix("")
            for name in re.findall(r'^#include "(.*)\.h"', (ROOT / path).read_text(), re.M):
                near = path.parent / name
                other = near if (ROOT / f"{near}.h").exists() else path.parents[-2] / name
                leans_on.setdefault(module, set()).update({other} - {module})
        self.assertGreater(len(leans_on), 100)
        graphlib.TopologicalSorter(leans_on).prepare()

    def test_help_has_each_workloads_options(self):
        text = " ".join(self.breakeven("run", "--help").stdout.split())
        self.assertRegex(text, r"--order ORDER sort: random.*; branch: shuffled")
        self.assertRegex(text, r"--layers LIST mlp-forward, mlp-train: the network's")
        self.assertEqual(text.count("--layers LIST"), 1)


if __name__ == "__main__":
    unittest.main()
