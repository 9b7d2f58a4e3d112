"""Users' tree models, through every variant, against their libraries' own margins."""

import csv
import json
import math
import os
import unittest

from blackbox import DIGITS, ROOT, Case, has_gpu, has_json

FOLDERS = [ROOT / "tests/fixtures/models/trained", ROOT.parent / "shared/fixtures/models"]
FOLDERS = FOLDERS[:1] if os.environ.get("SANITIZED") else FOLDERS
MODELS = [path for folder in FOLDERS for path in sorted(folder.glob("*")) if path.suffix != ".csv"]
SHIPPED = ROOT / "data/inputs/digits-lightgbm.txt"
SMALL = [(0.03, -0.02)] * 1000
MANY_ROWS = [(70001, "f32"), (70001, "f64"), (20001, "f64"), (9001, "f64")] if has_gpu() else []


def numbers_in(path):
    with open(path, newline="") as file:
        rows = list(csv.reader(file))
    return [list(map(float, row)) for row in rows if not row[0][:1].isalpha()]


def lightgbm(stumps, bases):
    """A model of one feature. Each stump is the leaves for a negative and for a positive row."""
    trees = "".join(
        f"Tree={i}\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\nthreshold=0\ndecision_type=2\n"
        f"left_child=-1\nright_child=-2\nleaf_value={left} {right}\n\n"
        for i, (left, right) in enumerate(stumps)
    )
    return (
        f"tree\nversion=v4\nnum_class={len(bases)}\nnum_tree_per_iteration={len(bases)}\n"
        f"max_feature_idx=0\n\n{trees}end of trees\n"
    )


def xgboost(stumps, bases):
    model = json.loads((ROOT / "tests/fixtures/models/corpus/json/small.json").read_text())
    stump = {
        "left_children": [1, -1, -1],
        "right_children": [2, -1, -1],
        **dict.fromkeys(["split_indices", "split_type", "default_left"], (0, 0, 0)),
        "tree_param": {"num_nodes": "3", "size_leaf_vector": "1"},
    }
    model["learner"]["gradient_booster"]["model"] = {
        "gbtree_model_param": {"num_trees": str(len(stumps))},
        "tree_info": [i % len(bases) for i in range(len(stumps))],
        "trees": [{**stump, "split_conditions": [0.0, *map(float, leaves)]} for leaves in stumps],
    }
    model["learner"]["learner_model_param"].update(
        base_score=json.dumps(bases), num_feature="1", num_target=str(len(bases))
    )
    return json.dumps(model)


class Forests(Case):
    def ask(self, *arguments):
        return self.json("ask", "tree", "--budget", "0.01s", "--blas", "none", *arguments)

    def test_margins(self):
        self.assert_margins(model for model in MODELS if model.suffix != ".json")

    @unittest.skipUnless(has_json(), "needs json-c")
    def test_margins_of_json_models(self):
        self.assert_margins(model for model in MODELS if model.suffix == ".json")

    def assert_margins(self, models):
        for model in models:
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

    def test_small_leaves_count_beside_large_ones(self):
        self.assert_small_leaves_count(
            ("first.txt", lightgbm, [(1e6, 1e6 + 1), *SMALL], [0]),
            ("spread.txt", lightgbm, [(0.5, -3e6), *SMALL], [0]),
            ("alike.txt", lightgbm, [(1000020, 1000021)] * 1000, [0]),
            ("classes.txt", lightgbm, [(1, 2), (1e6, -1e6), *SMALL, *SMALL], [0, 0]),
        )

    @unittest.skipUnless(has_json(), "needs json-c")
    def test_small_leaves_count_beside_a_large_base(self):
        self.assert_small_leaves_count(
            ("base.json", xgboost, SMALL, [1e6]),
            ("targets.json", xgboost, [(0, 0), (1e6, 2e6), *SMALL, *SMALL], [1e6, 0.5]),
        )

    def assert_small_leaves_count(self, *models):
        """On the GPU too, if there is one: the sizes and types reach each of its kernels."""
        for name, write, stumps, bases in models:
            with self.subTest(model=name):
                (self.folder / name).write_text(write(stumps, bases))
                for size, dtype in [(3, "f64"), (333, "f32"), *MANY_ROWS]:
                    case = ("--model", name, "--size", size, "--dtype", dtype, "--blas=none")
                    self.assertGreaterEqual(self.json("check", *case, "--quick")[0]["passed"], 3)
                (self.folder / "rows.csv").write_text("-1\n1\n")
                self.ask("--model", name, "--input", "rows.csv", "--save-output", "margins.csv")
                for side, row in enumerate(numbers_in(self.folder / "margins.csv")):
                    for k, (margin, base) in enumerate(zip(row, bases, strict=True)):
                        right = base + math.fsum(stump[side] for stump in stumps[k :: len(bases)])
                        self.assertLessEqual(abs(margin - right), 2**-22 * abs(right))

    @unittest.skipUnless(has_json(), "needs json-c")
    def test_early_stopping_counts_as_in_the_class_that_saved_it(self):
        model = json.loads(xgboost([(1, 1), (10, 10), (100, 100)], [0]))
        (self.folder / "rows.csv").write_text("1\n")
        for attributes, starts, wanted in [
            ({"best_iteration": "1", "scikit_learn": "{}"}, [0, 1, 2, 3], 11),
            ({"best_iteration": "0", "scikit_learn": "{}"}, [], 1),
            ({"best_iteration": "0", "scikit_learn": "{}"}, [0, 2, 3], 11),
            ({"best_iteration": "1"}, [0, 1, 2, 3], 111),
        ]:
            model["learner"]["attributes"] = attributes
            model["learner"]["gradient_booster"]["model"]["iteration_indptr"] = starts
            (self.folder / "stopped.json").write_text(json.dumps(model))
            self.ask("--model=stopped.json", "--input=rows.csv", "--save-output=margins.csv")
            self.assertEqual(numbers_in(self.folder / "margins.csv"), [[wanted]])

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
