"""Rows that name their categories, against the libraries' own margins for the data frame."""

import csv
import json
import unittest

from blackbox import ROOT, has_json
from input_case import InputCase

NAMED = ROOT / "tests/fixtures/models/named"
ROWS = (NAMED / "rows.csv").read_text()
CODES = {" St. Gallen": 0, "Bern": 1, "None": 2, "Zürich": 3, "house": 0, "flat": 1}
CODES.update({"10": 0, "20": 1, "30": 2})
# 10 for the first colour, and else 20.
STUMP = """tree
num_class=1
max_feature_idx=0
feature_names=colour
feature_infos=-1:0:1

Tree=0
num_leaves=2
num_cat=1
split_feature=0
threshold=0
decision_type=1
left_child=-1
right_child=-2
leaf_value=10 20
cat_boundaries=0 1
cat_threshold=1

end of trees

pandas_categorical:[{}]
"""


def rewritten(change):
    return "".join(",".join(map(str, change(row))) + "\n" for row in csv.reader(ROWS.splitlines()))


class Categories(InputCase):
    def margins(self, model, rows):
        (self.folder / "model").write_bytes(model.encode() if isinstance(model, str) else model)
        return self.result("tree --model model", rows)[2]

    def check_model(self, name):
        model = NAMED / name
        wanted = [*map(float, model.with_suffix(".margin.csv").read_text().split())]
        for form, rows in {
            "as pandas saves them": ROWS,
            "no header": ROWS.partition("\n")[2],
            "another order": rewritten(reversed),
            "codes": rewritten(lambda row: [CODES.get(cell, cell) for cell in row]),
            "floats": ROWS.replace(",20,", ",20.0,"),
        }.items():
            with self.subTest(model=name, form=form):
                for found, right in zip(
                    self.margins(model.read_bytes(), rows), wanted, strict=True
                ):
                    self.assertAlmostEqual(found, right, places=5)

    def test_ubjson(self):
        self.check_model("xgb_named_ubj.ubj")
        cause = "line 2, column 1: 'Genf' is none of the model's categories for town: Bern, None"
        self.refused(cause, "tree --model model", "town,size,rooms,kind\nGenf,1.5,10,flat\n")

    @unittest.skipUnless(has_json(), "needs json-c")
    def test_json_and_lightgbm(self):
        for name in ["xgb_named.json", "lgb_named.txt", "lgb_ordered.txt"]:
            self.check_model(name)

    @unittest.skipUnless(has_json(), "needs json-c")
    def test_one_column(self):
        for names, rows, wanted, said in [
            (["red", "blue"], "colour\nblue\nred\n", [20, 10], "header in line 1"),
            (["red", "blue"], "blue\nred\n", [20, 10], "no header"),
            (["red", "blue"], "colour\npink\nred\nNA\n", [20, 10, 20], "1 unknown name taken"),
            (["sky blue", "red"], "colour\nsky blue\nred\nNA\n", [10, 20, 20], "header in line 1"),
            (["sky blue", "red"], "sky blue\nred\nNA\n", [10, 20, 20], "no header"),
            ([1, 2], "colour\n2\n1\n", [20, 10], "categories by name"),
            ([1, 2], "colour\n0\n1\n", [10, 20], "categories by code"),
            ([1, 2], "colour\n1\n", [10], "categories by name"),
            ([1, 2], "1\n", [20], "categories by code"),
            ([True, False], "colour\nFalse\nTrue\n", [20, 10], "categories by name"),
        ]:
            with self.subTest(names=names, rows=rows):
                self.assertEqual(self.margins(STUMP.format(json.dumps(names)), rows), wanted)
                self.assertIn(said, self.said)
        (self.folder / "model").write_text(STUMP.format('["grün", "blue"]'))
        for rows in ["colour\nBlue\n", "colour\ngrün\n".encode("cp1252"), "colour\ngru\u0308n\n"]:
            said = self.breakeven("ask", "--model=model", *self.arguments([rows]), status=2).stderr
            self.assertIn("is none of the model's categories", said)
        self.refused("the last row is named Total", "tree --model model", "colour\nblue\nTotal\n")

    def test_a_model_without_names_asks_for_codes(self):
        self.assertEqual(self.margins(STUMP.format(""), "colour\n1\n0\n"), [20, 10])
        self.refused("the code that training used", "tree --model model", "id,colour\n1,red\n")


if __name__ == "__main__":
    unittest.main()
