"""Tables as people publish them, through the commands: the right values, or the line and a flag."""

import gzip
import math
import re
import shlex
import statistics
import unittest

from blackbox import DIGITS, ROOT
from input_case import HAS_ZLIB, InputCase, npy

SPARSE = "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 2.5\n3 2 -4\n"
DATED = "day,level\n2020-01-01,3.5\n2020-01-02,1.5\n2020-01-03,2.5\n"
ROWS = "0.5,1.5\n2.5,0.5\n1.5,1.5\n"
# As LightGBM 2 wrote it, with no "end of trees": 10 if a <= 4.5, and else 20.
STUMP = """tree
version=v2
num_class=1
num_tree_per_iteration=1
label_index=0
max_feature_idx={last}
objective=regression
feature_names={names}

Tree=0
num_leaves=2
num_cat=0
split_feature=0
threshold=4.5
decision_type=2
left_child=-1
right_child=-2
leaf_value=10 20
shrinkage=1


feature importances:
a=1
"""


def with_column(cells):
    return "".join(f"{row},{cell}\n" for row, cell in zip(ROWS.split(), cells, strict=True))


class Tables(InputCase):
    def values(self, line, *contents):
        return self.result(line, *contents)[2]

    def stump(self, *names):
        text = STUMP.format(last=len(names) - 1, names=" ".join(names))
        (self.folder / "stump.txt").write_text(text)
        return "tree --model stump.txt"

    def assert_close(self, found, wanted):
        self.assertLess(math.dist(found, wanted), 1e-5 * math.hypot(*wanted))

    def test_matrix_market_is_made_dense(self):
        packed = [gzip.compress(SPARSE.encode())] if HAS_ZLIB else []
        for file in [SPARSE, *packed]:
            self.assertEqual(self.values("matmul", file, "1\n10\n100\n"), [2.5, 0, -40])
            self.assertIn("input0: 3 rows of 3 columns; Matrix Market", self.said)
        self.assertEqual(self.values("sort --columns 2", SPARSE), [-4, 0, 0])
        self.refused("of memory", "sort", SPARSE.replace("3 3 2", "9000000 9000000 2"))

    def test_what_is_unclear_is_refused(self):
        for cause, file in [
            ("line 2, column 1: '<0.1' is not a number", "v\n<0.1\n2.5\n3.5\n"),
            ("line 3, column 1: '#WERT!' is not a number", "a;b\n1;2\n#WERT!;5\n3;4\n"),
            ("line 2: this may be one number or two. Give --decimal", "v\n1,234.50\n2,500.10\n"),
            ("--columns level leaves that column out", DATED),
            ("line 4: the last row is named Total", ",a\n0,1.5\n1,2\nTotal,3.5\n"),
            ("line 2: this may be part of the heading", "day,level\n,-\n1,2.5\n2,3.5\n"),
            ("libsvm", "1 1:0.5 3:2\n0 2:1.5\n"),
            ("an ONNX model", b"\x08\x0a\x12\x08skl2onnx\x1a\x00"),
        ]:
            with self.subTest(cause=cause):
                self.refused(cause, "sort", file)

    def test_each_read_is_told_of_and_flags_settle_it(self):
        years = ",2021,2022,2023\n0,1.5,2.5,3.5\n1,4.5,5.5,6.5\n"
        pairs = "3,14\n2,71\n1,41\n"
        for flags, file, wanted, said in [
            (
                "--separator ,",
                pairs,
                [1, 2, 3, 14, 41, 71],
                "3 rows of 2 columns; separator ','; no header",
            ),
            ("--decimal ,", pairs, [1.41, 2.71, 3.14], "3 rows of 1 column"),
            ("", 'A report\n""\n1.5 2\n3 4\n', [1.5, 2, 3, 4], "skipped line 2"),
            ("--header yes", pairs, [1, 2, 41, 71], "header in line 1"),
            ("--header no", "2021,2022\n1.5,2\n", [1.5, 2, 2021, 2022], "no header"),
            ("--separator :", "a:b\n2:1\n", [1, 2], "separator ':'"),
            ("--separator tab", "a b\tc\n2\t1\n", [1, 2], "separator tab"),
            ("--columns level", DATED, [1.5, 2.5, 3.5], "left out column 1"),
            ("--columns 2", npy("<i4", (2, 2), [9, 4, 8, 3]), [3, 4], "left out column 1"),
            ("", years, [1.5, 2.5, 3.5, 4.5, 5.5, 6.5], "2 rows of 3 columns"),
            ("", "a,b\n1,2\n,\n3,4\n", [1, 2, 3, 4], "dropped empty or comment line 3"),
            ("", "0.5,'0'\n2.5,'1'\n", [0, 0.5, 1, 2.5], "2 rows of 2 columns"),
        ]:
            with self.subTest(flags=flags, file=file):
                self.assertEqual(self.values(f"sort {flags}", file), wanted)
                self.assertEqual(self.said.count("Read "), 1)
                self.assertIn(said, self.said)

    def test_decimal_commas_or_two_columns(self):
        pairs = "3,14\n2,71\n1,5\n"
        for line, *files in [
            ("sort", pairs),
            ("reduce", pairs),
            ("dot", "1\n2\n3\n", pairs),
            ("matmul", "1.5,2,3\n", pairs),
        ]:
            self.refused("Give --decimal , for decimal commas or --separator ,", line, *files)
        self.assertEqual(self.values("dot", pairs), [3 * 14 + 2 * 71 + 5])
        self.assertEqual(self.values("matmul", "1,2\n3,4\n", "5,6\n7,8\n"), [19, 22, 43, 50])

    def test_flags_for_two_inputs(self):
        self.assertEqual(self.values("dot --columns 2 --columns 1", "1,2\n3,4\n", "5\n6\n"), [34])
        self.assertEqual(self.values("dot --header yes", "1\n2\n", "3\n4\n"), [8])

    def test_misused_flags(self):
        for cause, line, *files in [
            ("--columns needs --input", "sort --columns 1"),
            ("expected yes or no", "sort --header maybe", ROWS),
            ("expected tab, blank", "sort --separator ;;", ROWS),
            ("expected . or ,", "sort --decimal ;", ROWS),
            ("once for each --input", "sort --columns 1 --columns 2", ROWS),
            ("--label does not apply to sort", "sort --label 1", ROWS),
            ("no column 'depth'", "sort --columns depth", DATED),
        ]:
            with self.subTest(cause=cause):
                self.refused(cause, line, *files)

    def test_a_models_features_are_found_by_name(self):
        self.assertEqual(self.values(self.stump("a"), "1\n8\n"), [10, 20])
        self.assertEqual(self.values(self.stump("a"), "a,price\n1,11\n8,19\n"), [10, 20])
        self.assertEqual(self.values(self.stump("a", "b"), "b,a\n9,1\n0,8\n"), [10, 20])
        self.assertIn("features matched by name", self.said)
        self.assertEqual(self.values(self.stump("a", "_b"), "b, a\n9, 1\n"), [10])
        self.refused("has no one column 'b'", self.stump("a", "b"), "c,a\n9,1\n")

    def test_a_model_with_blanks_at_the_ends_of_its_lines(self):
        (self.folder / "a.txt").write_text(STUMP.format(last=0, names="a").replace("\n", "  \r\n"))
        self.assertEqual(self.values("tree --model a.txt", "1\n8\n"), [10, 20])

    def test_a_label_is_never_scored(self):
        self.refused("beside the label", self.stump("a", "b"), "x,label\n1,0\n")
        digits = f"tree --size 3 --model {ROOT / 'data/inputs/digits-lightgbm.txt'}"
        self.refused("give --label 65", digits, DIGITS)
        rows = "".join(line.rpartition(",")[0] + "\n" for line in DIGITS.read_text().split()[:3])
        self.assertEqual(self.values(f"{digits} --label 65", DIGITS), self.values(digits, rows))

    def test_label_comes_before_class(self):
        table = "class,age,fare,label\n3,22,7.25,0\n1,38,71.3,1\n"
        wanted = self.values("mlp-train --layers 3,4,2", "3,22,7.25\n1,38,71.3\n", "0\n1\n")
        self.assert_close(self.values("mlp-train --layers 3,4,2", table), wanted)
        self.assertIn("label in column 4 'label'", self.said)

    def test_text_and_one_hot_labels_are_classes(self):
        train = "mlp-train --layers 2,4,3"
        wanted = self.values(train, with_column([1, 2, 0]))
        for files in [
            [with_column(["dog", "emu", "cat"])],
            [ROWS, "dog\nemu\ncat\n"],
            [ROWS, "0,1,0\n0,0,1\n1,0,0\n"],
            [ROWS, npy("<f4", (3, 3), [0, 1, 0, 0, 0, 1, 1, 0, 0])],
        ]:
            with self.subTest(files=files):
                self.assert_close(self.values(train, *files), wanted)
        self.result("mlp-train", with_column(["cat", "dog", "cat"]))
        self.assertEqual(self.answer["params"].split()[-1], "layers=2-256-128-2")
        self.refused("line 2: one-hot labels have one 1", train, ROWS, "0,1,0\n0,1,1\n1,0,0\n")

    def test_regression(self):
        targets = [12.25, 30.5, -18.75]
        outputs = self.values("mlp-forward --layers 2,4,1", with_column(targets))
        self.assertEqual(len(set(outputs)), 3)
        *_, last_bias, loss = self.values("mlp-train --layers 2,4,1", with_column(targets))
        self.assertIn("layers=2-4-1 loss=squared", self.answer["params"])
        misses = [output - target for output, target in zip(outputs, targets, strict=True)]
        self.assert_close([loss], [statistics.fmean(miss**2 for miss in misses)])
        self.assert_close([last_bias], [2 * statistics.fmean(misses)])
        for cause, line, cells in [
            ("For a regression, end --layers in 1", "mlp-train --layers 2,4,3", targets),
            ("the label is -1", "mlp-train", [-1, 1, 1]),
            ("2 classes of text", "mlp-train --layers 2,4,1", ["a", "b", "a"]),
            ("line 2, column 3: a regression's target", "mlp-train --layers 2,4,1", [1, "NA", 2]),
        ]:
            self.refused(cause, line, with_column(cells))

    def test_one_refusal_has_all_the_flags(self):
        people = (
            "age,sex,mass,smokes,zone,cost\n"
            "30,f,61.5,no,,120.5\n41,m,80.2,yes,south,310.25\n52,f,70.1,no,east,99.75\n"
        )
        pets = "name,age,mass,kind\nRex,3,20.5,dog\nTom,5,4.5,cat\n"
        alternating = "".join(f"a{i},b{i}," for i in range(12)) + "\n" + ("1.5,x," * 12 + "\n") * 2
        for line, file, flags, params in [
            ("mlp-train --label cost", people, "--columns age,mass", "2-256-128-1 loss=squared"),
            ("mlp-train", people, "--columns age,mass,cost", "2-256-128-1 loss=squared"),
            ("mlp-train --layers 5,8,1", people, "--columns age,mass,cost --layers 2,8,1", "2-8-1"),
            ("mlp-train", people.replace("41", ""), "--columns mass,cost", "1-256-128-1"),
            ("mlp-train", pets, "--columns age,mass --label kind", "2-256-128-2"),
            ("sort", alternating, f"--columns {','.join(map(str, range(1, 24, 2)))}", "f64"),
        ]:
            with self.subTest(line=line, flags=flags):
                self.refused(f"; {flags} leaves", line, file)
                self.result(f"{line} {flags}", file)
                self.assertIn(params, self.answer["params"])

    def test_the_other_commands_take_the_flags(self):
        (self.folder / "in.csv").write_text("day:it's low:high\nmon:3,5:9\ntue:1,5:8\n")
        file = ["sort", "--input", "in.csv", "--separator", ":", "--decimal", ",", "--header=yes"]
        low, here = [*file, "--columns", "it's low"], ["--cpu-only", "--blas", "none", "--quick"]
        said = "in.csv: 2 rows of 1 column; separator ':'; decimal comma"
        self.assertIn(said, self.breakeven("check", *low, *here).stderr)

        run = [*here, "--size", "2", "--out", "out"]
        self.assertIn(said, self.breakeven("run", *low, *run, PATH="").stderr)
        done = self.breakeven("run", *file, "--columns", "high", *run, "--resume", status=2)
        self.assertIn("its request was", done.stderr)
        self.breakeven("run", *low, *run, "--resume", PATH="")

        self.assertIn(said, self.breakeven("jobs", "slurm", "t4", "--", *low, PATH="").stderr)
        script = (self.folder / "jobs/t4.sbatch").read_text()
        self.assertEqual(shlex.split(re.search(r"arguments=\((.*)\)", script)[1]), low)


if __name__ == "__main__":
    unittest.main()
