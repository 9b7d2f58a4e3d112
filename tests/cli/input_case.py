"""What the tests of the user's own files share."""

import ast
import json
import math
import struct
from pathlib import Path

from blackbox import BUILD, Case

CODES = dict(
    zip(
        ["b1", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"],
        "?BbHhIiQqefd",
        strict=True,
    )
)
QUICKLY = ["--cpu-only", "--threads", "1", "--blas", "none", "--budget", "0.02s"]
HAS_ZLIB = b"install zlib1g-dev" not in (BUILD / "breakeven").read_bytes()


def npy(kind, shape, values, fortran=False, version=1):
    header = repr({"descr": kind, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    start = b"\x93NUMPY" + struct.pack("<BxH" if version == 1 else "<BxI", version, len(header))
    order = ">" if kind[0] == ">" else "<"
    return start + header + struct.pack(f"{order}{len(values)}{CODES.get(kind[1:], 'f')}", *values)


def load(path):
    """The type, the shape, and the values as the file orders them."""
    data = path.read_bytes()
    start = 10 if data[6] == 1 else 12
    end = start + int.from_bytes(data[8:start], "little")
    header = ast.literal_eval(data[start:end].decode())
    kind, shape = header["descr"], header["shape"]
    layout = f"{'>' if kind[0] == '>' else '<'}{math.prod(shape)}{CODES[kind[1:]]}"
    return kind[1:], shape, list(struct.unpack(layout, data[end:]))


class InputCase(Case):
    def arguments(self, contents):
        for i, content in enumerate(contents):
            path = content if isinstance(content, Path) else self.folder / f"input{i}"
            if path is not content:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            yield from ["--input", path]

    def result(self, line, *contents):
        words = [*line.split(), *QUICKLY, *self.arguments(contents)]
        done = self.breakeven("ask", *words, "--save-output", "result.npy", "--format", "json")
        self.answer, self.said = json.loads(done.stdout), done.stderr
        return load(self.folder / "result.npy")

    def refused(self, cause, line, *contents):
        words = [*line.split(), *QUICKLY, *self.arguments(contents)]
        self.assertIn(cause, self.breakeven("ask", *words, status=2).stderr)
