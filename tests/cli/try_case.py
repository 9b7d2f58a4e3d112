"""What the tests of `try` share. Each has a cache of its own, and compiles what it needs."""

import os
import shutil

from blackbox import FAKE, ROOT, Case

EXAMPLES = ROOT / "examples/loops"
LOOPS = ROOT / "tests/fixtures/loops"
MOCK_NVCC = str(ROOT / "tests/fakes/mock_cuda/nvcc")
HAS_CXX = bool(shutil.which("c++"))
NVCC = os.environ.get("NVCC")


class TryCase(Case):
    def write(self, text, name="mine.c"):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def breakeven(self, *arguments, **options):
        options.setdefault("XDG_CACHE_HOME", str(self.folder / "cache"))
        return super().breakeven(*arguments, **options)

    def on_cpu(self, file, *arguments, **options):
        return self.breakeven("try", file, "--cpu-only", "--budget=0.1s", *arguments, **options)

    def on_fake(self, *arguments, **options):
        return self.json(*arguments, program=FAKE, CUDACXX=MOCK_NVCC, **options)

    def plugin(self, name):
        (found,) = (self.folder / "cache/breakeven").glob(f"{name}-*.so")
        return found
