"""The user's own files through `ask`: the saved results against sums worked out here."""

import gzip
import io
import itertools
import math
import random
import struct
import subprocess
import unittest
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from blackbox import BUILD, DIGITS, ROOT
from input_case import CODES, HAS_ZLIB, QUICKLY, InputCase, load, npy

FIXTURES = ROOT.parent / "shared/fixtures/npy"
FASHION = Path("/usr/share/datasets/fashion-mnist")


def idx(shape, values, code=0x08, letter="B"):
    return struct.pack(
        f">2xBB{len(shape)}I{len(values)}{letter}", code, len(shape), *shape, *values
    )


def nan_last(keys):
    """With NaN as None, so that lists can be compared."""
    return [None if math.isnan(key) else key for key in keys]


def in_order(keys):
    numbers = sorted(key for key in keys if not math.isnan(key))
    return numbers + [None] * (len(keys) - len(numbers))


def zipped(files, method=ZIP_DEFLATED, wide=False):
    """`wide` writes the records of an archive beyond 4 GiB."""
    content = io.BytesIO()
    with (
        patch("zipfile.ZIP64_LIMIT", 1 if wide else 2**31),
        ZipFile(content, "w", method) as archive,
    ):
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


class Inputs(InputCase):
    def test_sort_takes_every_type(self):
        for i, kind in enumerate(CODES):
            bits = 8 * int(kind[1])
            keys = {
                "b": [True, False, True, False],
                "u": [2**bits - 1, 0, 2**bits - 2, 7],
                "i": [2 ** (bits - 1) - 1, -1, -(2 ** (bits - 1)), 7],
                "f": [-math.nan, math.inf, 2**-24, -0.0, math.nan, -math.inf, -1.5, 65504],
            }[kind[0]]
            wide = kind[0].replace("b", "u") + str(max(4, int(kind[1])))
            for order in "<>" if kind in ("i2", "f8") else "<>"[i // 2 % 2]:
                with self.subTest(kind=order + kind):
                    file = npy(order + kind, (2, len(keys) // 2), keys, version=i % 3 + 1)
                    found, shape, values = self.result("sort", file)
                    self.assertEqual((found, shape), (wide, (len(keys),)))
                    self.assertEqual(nan_last(values), in_order(keys))

    def test_size_takes_the_first_keys_or_cycles(self):
        keys = "key\n9007199254740993\n-4\n9007199254740992\n"
        self.assertEqual(self.result("sort --size 2", keys), ("i8", (2,), [-4, 2**53 + 1]))
        self.assertEqual(
            self.result("sort --size 7", keys)[2], [-4, -4, 2**53, 2**53] + [2**53 + 1] * 3
        )
        self.assertEqual(self.result("sort --dtype u32", "3.0\n2.0\n"), ("u4", (2,), [2, 3]))

    def test_dot(self):
        draw = random.Random(1)
        x, y = ([draw.random() for _ in range(1000)] for _ in range(2))
        wanted = math.fsum(a * b for a, b in zip(x, y, strict=True))
        table = "x;y\r\n" + "".join(f"{a};{b}\r\n" for a, b in zip(x, y, strict=True))
        for kind, share, files in [
            ("f8", 1e-13, [table.replace(".", ",").encode("utf-16")]),
            ("f4", 1e-5, [npy("<f4", (1000,), x), npy(">f4", (1, 1000), y)]),
            ("f8", 1e-7, [npy("<f4", (1000,), x), npy("<f8", (1000,), y)]),
        ]:
            found, _, (value,) = self.result("dot", *files)
            self.assertEqual(found, kind)
            self.assertAlmostEqual(value, wanted, delta=share * wanted)

    def test_matmul(self):
        a = [[(7 * i + p * p) % 11 - 4 for p in range(6)] for i in range(4)]
        b = [[(3 * p + 5 * j) % 7 for j in range(5)] for p in range(6)]
        c = [[sum(row[p] * b[p][j] for p in range(6)) for j in range(5)] for row in a]
        a_cube = [a[i][3 * p + q] for q in range(3) for p in range(2) for i in range(4)]
        a_file = npy("<f4", (4, 2, 3), a_cube, fortran=True)
        b_file = idx((6, 5), sum(b, []), 0x0D, "f")
        self.assertEqual(self.result("matmul", a_file, b_file), ("f4", (4, 5), sum(c, [])))
        self.assertIn("n=5 k=6", self.answer["params"])
        self.assertEqual(self.result("matmul --size 6", a_file, b_file)[2], sum(c + c[:2], []))
        column = npy("<i2", (6,), [row[1] for row in b])
        self.assertEqual(self.result("matmul", a_file, column), ("f8", (4,), [r[1] for r in c]))

    def test_images_and_labels_give_what_one_table_gives(self):
        rows = [[int(cell) for cell in line.split(",")] for line in DIGITS.read_text().split()[:50]]
        images = idx((50, 8, 8), [value for row in rows for value in row[:64]])
        labels = idx((50,), [row[64] for row in rows])
        whole = self.result("mlp-train --layers 64,9,10 --size 50", DIGITS)
        apart = self.result("mlp-train --layers 64,9,10", images, labels)
        self.assertEqual(apart[1], (65 * 9 + 10 * 10 + 1,))
        self.assertLess(math.dist(whole[2], apart[2]), 1e-5 * math.hypot(*whole[2]))
        _, shape, chances = self.result("mlp-forward --layers 64,9,10", images)
        self.assertEqual(shape, (50, 10))
        loss = -sum(math.log(chances[10 * i + row[64]]) for i, row in enumerate(rows)) / 50
        self.assertAlmostEqual(apart[2][-1], loss, places=4)

    def test_the_network_is_fitted_to_the_data(self):
        table = "a,label,b\n1,0,2\n3,4,5\n"
        for workload in "mlp-train", "mlp-forward":
            self.result(workload, table)
            self.assertIn("layers=2-256-128-5", self.answer["params"])

    @unittest.skipUnless(HAS_ZLIB and FASHION.exists(), "needs zlib and dataset-fashion-mnist")
    def test_fashion_mnist(self):
        files = FASHION / "t10k-images-idx3-ubyte.gz", FASHION / "t10k-labels-idx1-ubyte.gz"
        gradient = self.result("mlp-train --size 8 --layers 784,16,10", *files)[2]
        self.assertAlmostEqual(sum(gradient[-11:-1]), 0, places=5)  # of the last biases
        self.assertGreater(gradient[-1], 1)

    def test_pipes_and_gzip(self):
        files = [b"3\n1\n2\n", npy("<i4", (3,), [3, 1, 2])]
        for file in files + [gzip.compress(file) for file in files if HAS_ZLIB]:
            line = ["ask", "sort", *QUICKLY, "--input", "/dev/stdin", "--save-output", "keys.csv"]
            subprocess.run(
                [BUILD / "breakeven", *line],
                input=file,
                cwd=self.folder,
                capture_output=True,
                check=True,
            )
            self.assertEqual((self.folder / "keys.csv").read_text(), "1\n2\n3\n")
            (self.folder / "keys.csv").unlink()

    @unittest.skipUnless(HAS_ZLIB, "needs zlib")
    def test_zip_archives(self):
        keys = npy("<f8", (900,), range(900, 0, -1))
        for method, wide in itertools.product([ZIP_STORED, ZIP_DEFLATED], [False, True]):
            with self.subTest(method=method, wide=wide):
                file = zipped({"x.npy": keys}, method, wide)
                self.assertEqual(self.result("sort", file), ("f8", (900,), [*range(1, 901)]))
                self.refused("cut off or damaged", "sort", file[:-30])
                self.refused("cut off or damaged", "sort", file[:300] + b"\7\7" + file[302:])
        folder = {"data/": b"", "data/a.csv": b"v\n2\n1\n", "__MACOSX/data/._a.csv": b"\0"}
        self.assertEqual(self.result("sort", zipped(folder))[2], [1, 2])
        for cause, files in [
            ("holds 2 arrays (x.npy, y.npy)", {"x.npy": keys, "y.npy": keys}),
            ("scipy.io.mmwrite", {"indices.npy": keys, "format.npy": keys}),
            ("a workbook", {"[Content_Types].xml": b"", "xl/workbook.xml": b""}),
            ("nothing in it", {}),
            ("in a zip archive", {"inner.zip": zipped({"x.npy": keys})}),
        ]:
            self.refused(cause, "sort", zipped(files))

    def test_damaged_gzip(self):
        packed = gzip.compress(npy("<i4", (900,), range(900)))
        for cause, file in [
            ("cut off", packed[:-300]),
            ("damaged", packed[:-8] + bytes(8)),
            ("too short", gzip.compress(idx((2**31, 784), []))),
        ]:
            self.refused(cause if HAS_ZLIB else "zlib1g-dev", "sort", file)

    @unittest.skipUnless(FIXTURES.exists(), "needs the wider set of .npy files")
    def test_files_that_numpy_wrote(self):
        for path in sorted(FIXTURES.glob("*.npy")):
            with self.subTest(file=path.name):
                if path.stem in ("odd_complex", "odd_empty", "odd_struct"):
                    self.refused(path.stem.removeprefix("odd_"), "sort", path)
                else:
                    self.assertEqual(
                        nan_last(self.result("sort", path)[2]), in_order(load(path)[2])
                    )

    def test_bad_files(self):
        keys = npy("<f4", (4,), [1, 2, 3, 4])
        for cause, file in [
            ("cut off", keys[:-1]),
            ("cut off in its header", keys[:30]),
            ("goes on after", keys + keys),
            ("header is damaged", keys.replace(b"shape", b"shame")),
            ("too short", npy("<f8", (2**40, 2**40), [])),
            ("too short", idx((60000, 28, 28), [1, 2, 3])),
            ("complex", npy("<c8", (1,), [1, 2])),
            ("empty array", npy("<f4", (0, 3), [])),
            ("version 9", npy("<f4", (1,), [1], version=9)),
            ("zip archive", b"PK\x03\x04\x14\x00"),
            ("not a text file", b"\x80\x04\x95\x00\x00\x00\x00"),
            ("Is a directory", self.folder),
        ]:
            with self.subTest(cause=cause):
                self.refused(cause, "sort", file)

    def test_sizes_past_the_limits_are_refused_unread(self):
        for cause, start, size in [
            ("of memory", npy("<f8", (2**40,), []), 2**43 + 200),
            ("limit of 2 GiB", b"1,2\n" * 9, 2**31 + 1),
        ]:
            with open(self.folder / "sparse", "wb") as file:
                file.write(start)
                file.truncate(size)
            self.refused(cause, "sort", self.folder / "sparse")

    def test_data_that_does_not_suit_the_workload(self):
        pairs, three = "1,2\n3,4\n5,6\n", "4\n5\n6\n"
        for cause, *case in [
            ("sort takes one array", "sort", three, three),
            ("exclude each other", "sort --order sorted", three),
            ("line 2: u32 cannot hold -1", "sort --dtype u32", "1\n-1\n"),
            ("line 1: i32 cannot hold 1.5", "sort --dtype i32", "1.5\n"),
            ("line 1: i64 cannot hold", "sort --dtype i64", f"{2**63}\n"),
            ("line 1: f32 cannot hold 1e+39", "sort --dtype f32", "1e39\n"),
            ("two vectors", "dot", three),
            ("has 3 values and", "dot", three, "1\n2\n"),
            ("dot takes vectors", "dot --separator ,", pairs, pairs),
            ("line 2, column 2: the value is missing", "dot", "1,2\n3,\n"),
            ("too large for f32", "dot --dtype f32", "1e20,1e20\n"),
            ("too small for f64", "dot", "1e-200,1e-200\n"),
            ("A, and then B", "matmul", pairs),
            ("shapes do not match", "matmul", pairs, pairs),
            ("exclude each other", "matmul --shape 3x1x2", pairs, "1\n2\n"),
            ("row 2: the value is infinite", "matmul", pairs, npy("<f4", (2,), [1, math.inf])),
            ("too large for f64", "matmul", "1e200\n", "1e200\n"),
            ("has one column", "mlp-train", three),
            ("each of the 3 rows", "mlp-train --separator ,", pairs, "1\n2\n"),
            ("rows and then labels", "mlp-train --separator ,", pairs, three, three),
            ("needs 5 inputs", "mlp-forward --layers 5,2", pairs),
            ("line 2: the label is 0.5", "mlp-train --layers 2,9", pairs, "1\n0.5\n1\n"),
        ]:
            with self.subTest(cause=cause):
                self.refused(cause, *case)


if __name__ == "__main__":
    unittest.main()
