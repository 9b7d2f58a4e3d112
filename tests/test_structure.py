"""The code keeps to its layers, with no circles, and each fact is declared once."""

import functools
import graphlib
import json
import re
import shlex
import subprocess
import sys
import unittest
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "cli"))
from blackbox import BUILD, ROOT, Case

FOLDERS = ["bench", "cpu", "kernels"]
COMMENT = re.compile(r"(?:^|(?<=\s))/\* .*?\*/", re.DOTALL)
SOURCES = {
    path.relative_to(ROOT): COMMENT.sub("", path.read_text())
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}
# The claims, the migration table, the work that `watch` knows, and the peer benchmark.
MAY_NAME = r"bench/(.*/(claims|known_work)\.c|core/results/migration\.c|peers/.*)"
# Words that are spelt like a variant or a workload, and mean a flag, a library or a build.
HOMONYMS = {
    "tuned": [
        "bench/core/results/mode.h",
        "bench/commands/try/program/build/all_builds.c",
        "bench/commands/try/program/build/stored.c",
    ],
    "dot": ["bench/commands/watch/routines.c"],
    "launches": ["bench/commands/estimate/command.c", "bench/commands/estimate/find_out.c"],
    "blas": [
        "bench/cli/shared_flags.c",
        "bench/core/machine/metadata.c",
        "bench/core/plan/resume.c",
        "bench/commands/try/command.c",
    ],
    **dict.fromkeys(
        ["cublas", "mkl", "openblas", "lapack", "fftw", "cufft", "cusolver", "cusparse", "cudnn"],
        ("bench/core/results/results.c", "kernels/libraries.cu"),
    ),
}
GROUPS = re.findall(r"^WORKLOAD\((\w+),", (ROOT / "bench/workloads/list.h").read_text(), re.M)

# From the bottom up. Code may use its own folder and the rows before its own, so two folders of one
# row, such as two commands, know nothing of each other.
COMMANDS = re.findall(r"^COMMAND\((\w+)", (ROOT / "bench/commands/commands.h").read_text(), re.M)
LAYERS = [
    ["bench/include", "bench/support"],
    ["bench/io"],
    ["bench/workloads"],
    ["cpu", "kernels"],
    ["bench/core/results", "bench/core/sandbox"],
    ["bench/core/machine"],
    ["bench/core/measure", "bench/core/analysis"],
    ["bench/core/plan"],
    ["bench/report"],
    ["bench/cli"],
    [f"bench/commands/{name}" for name in COMMANDS],
    ["bench/commands"],
    ["bench/peers"],
]
INCLUDE_FOLDERS = ["bench", "bench/include", "cpu", "kernels"]


@functools.cache
def layer_of(path):
    """Its row of LAYERS, and its folder there."""
    for row, folders in enumerate(LAYERS):
        for folder in folders:
            if path.is_relative_to(folder):
                return row, folder
    raise AssertionError(f"{path} is in no layer")


def includes():
    """Pairs of a source and one of our headers that it includes."""
    for path, text in SOURCES.items():
        for name in re.findall(r'^#include "(.*)"', text, re.M):
            places = [ROOT / folder / name for folder in [path.parent, *INCLUDE_FOLDERS]]
            header = next(filter(Path.exists, places), None)
            if header:
                yield path, header.resolve().relative_to(ROOT)


def objects():
    """Pairs of a source and an object file that the build has made of it."""
    sources = {ROOT / path: path for path in SOURCES}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        built = Path(entry["directory"], words[words.index("-o") + 1])
        source = sources.get(Path(entry["file"]).resolve())
        if source and built.exists():
            yield source, built


def calls():
    """Pairs of a source and another that defines a symbol which it needs."""
    definers, needs = defaultdict(set), set()
    sources = {str(built): source for source, built in objects()}
    for line in subprocess.check_output(["nm", "-gPA", *sources], text=True).splitlines():
        built, _, fields = line.rpartition(": ")
        symbol, kind = fields.split()[:2]
        if kind == "U":
            needs.add((sources[built], symbol))
        elif kind in "TDBR":
            definers[symbol].add(sources[built])
    return {(source, definer) for source, symbol in needs for definer in definers[symbol]}


def circle_in(pairs):
    graph = defaultdict(set)
    for user, used in pairs:
        graph[str(user)].update({str(used)} - {str(user)})
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def module_of(path):
    """A header with its source. But a workload's header only names what its files share, and the
    device's is an interface with several sources."""
    is_apart = path.stem in GROUPS or path.stem == "device"
    return path if is_apart else path.with_suffix("")


def group_of(path):
    """The line of list.h that a file belongs to, if any."""
    own = rf"(bench/workloads|cpu|kernels)/({'|'.join(GROUPS)})[._/]"
    found = re.match(own, str(path))
    return found and found[2]


def files_naming(name):
    return [
        path
        for path, text in SOURCES.items()
        if f'"{name}"' in text and not re.fullmatch(MAY_NAME, str(path))
    ]


class Structure(Case):
    def check_layers(self, pairs):
        self.assertGreater(len(pairs), 500)
        upward = {
            f"{user} uses {used}"
            for user, used in pairs
            if layer_of(used) != layer_of(user) and layer_of(used)[0] >= layer_of(user)[0]
        }
        self.assertEqual(upward, set())

    def test_includes_keep_to_the_layers(self):
        pairs = set(includes())
        self.check_layers(pairs)
        self.assertIsNone(circle_in((module_of(user), module_of(used)) for user, used in pairs))

    def test_calls_keep_to_the_layers(self):
        pairs = calls()
        self.check_layers(pairs)
        self.assertIsNone(circle_in(pairs))

    def test_each_folder_of_commands_has_its_line(self):
        folders = [path.name for path in (ROOT / "bench/commands").iterdir() if path.is_dir()]
        self.assertCountEqual(folders, COMMANDS)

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
        readers = [path for path, text in SOURCES.items() if "key_read_params(" in text]
        self.assertEqual({str(path.parent) for path in readers}, {"bench/core/results"})

    def test_nothing_prints_where_a_plugin_does(self):
        """With a plug-in loaded, the C library's stdout leads to stderr: use our_stdout()."""
        direct = re.compile(r"\bstdout\b|\b(printf|puts|putchar)\(")
        printers = {
            str(path)
            for path, text in SOURCES.items()
            if path.parts[1] != "peers" and direct.search(text)
        }
        for_users = {f"bench/commands/try/program/{x}/printing.c" for x in ("offload", "runtime")}
        self.assertEqual(printers, {"bench/support/streams.c", *for_users})

    def test_help_has_each_workloads_options(self):
        text = " ".join(self.breakeven("run", "--help").stdout.split())
        self.assertRegex(text, r"--order ORDER sort: random.*; branch: shuffled")
        self.assertRegex(text, r"--layers LIST mlp-forward, mlp-train: the network's")
        self.assertEqual(text.count("--layers LIST"), 1)


if __name__ == "__main__":
    unittest.main()
