"""Users' tree models, through every variant, against their libraries' own margins."""

import csv
import os
import unittest

from blackbox import DIGITS, ROOT, Case

FOLDERS = [ROOT / "tests/models/fixtures", ROOT.parent / "shared/fixtures/models"]
FOLDERS = FOLDERS[:1] if os.environ.get("SANITIZED") else FOLDERS
MODELS = [path for folder in FOLDERS for path in sorted(folder.glob("*")) if path.suffix != ".csv"]
SHIPPED = ROOT / "data/inputs/digits-lightgbm.txt"


def numbers_in(path):
    with open(path, newline="") as file:
        rows = list(csv.reader(file))
    return [list(map(float, row)) for row in rows if not row[0][:1].isalpha()]


class Forests(Case):
    def ask(self, *arguments):
        return self.json("ask", "tree", "--budget", "0.01s", "--blas", "none", *arguments)

    def test_margins(self):
        for model in MODELS:
            with self.subTest(model=model.name):
                files = ("--model", model, "--input", model.with_suffix(".input.csv"))
                if "linear" in model.name:
                    self.assertIn("linear", self.breakeven("ask", *files, status=2).stderr)
                    continue
                # Every variant must match the reference, and the saved one the library.
                for size in (3, 333):
                    checked = self.json("check", *files, "--size", size, "--quick", "--blas=none")
                    self.assertGreaterEqual(checked[0]["passed"], 3)
                self.ask(*files, "--save-output", "margins.csv")
                found = numbers_in(self.folder / "margins.csv")
                wanted = numbers_in(model.with_suffix(".margin.csv"))
                for row, right in zip(found, wanted, strict=True):
                    for margin, expected in zip(row, right, strict=True):
                        self.assertLessEqual(abs(margin - expected), 1e-5 * max(1, abs(expected)))

    def test_rows_are_drawn_when_there_are_none(self):
        self.ask("--model", SHIPPED, "--size", 500, "--save-output", "margins.csv")
        margins = [row[0] for row in numbers_in(self.folder / "margins.csv")]
        self.assertGreater(len(set(margins)), 490)

    def test_a_large_model_gets_fewer_rows(self):
        head = SHIPPED.read_text().split("tree_sizes")[0]
        leaf = "num_leaves=1\nnum_cat=0\nleaf_value=0.5\n\n"
        trees = "".join(f"Tree={i}\n{leaf}" for i in range(1000))
        (self.folder / "large.txt").write_text(f"{head}\n{trees}end of trees\n")
        self.assertEqual(self.ask("--model", "large.txt")["size"], 8192)

    def test_a_label_is_left_out_only_if_it_is_named(self):
        done = self.breakeven("ask", "--model", SHIPPED, "--input", DIGITS, status=2)
        self.assertIn(
            "65 columns, and the trees take 64 features; if the last is the label", done.stderr
        )
        heading = ",".join([*(f"pixel{i}" for i in range(64)), "label"])
        (self.folder / "rows.csv").write_text(f"{heading}\n{DIGITS.read_text()}")
        self.ask("--model", SHIPPED, "--input", "rows.csv", "--save-output", "margins.csv")
        pairs = zip(numbers_in(self.folder / "margins.csv"), numbers_in(DIGITS), strict=True)
        self.assertLess(sum(abs(found[0] - row[-1]) for found, row in pairs) / 1797, 0.3)
        self.assertIn("features=64", self.ask("--input", "rows.csv")["params"])

    def test_a_model_settles_its_own_shape(self):
        done = self.breakeven("ask", "--model", SHIPPED, "--depth", 3, status=2)
        self.assertIn("--model settles the depth", done.stderr)
        done = self.breakeven("ask", "dot", "--model", SHIPPED, status=2)
        self.assertIn("--model does not apply to dot", done.stderr)


unittest.main()
