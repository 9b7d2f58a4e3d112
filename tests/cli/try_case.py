"""What the tests of `try` on one function share. Each has a cache of its own but for the engine."""

import os
from pathlib import Path

from blackbox import BUILD, FAKE, ROOT, Case, skip
from has_llvm import HAS_LLVM

if not HAS_LLVM:
    skip("needs LLVM")

EXAMPLES = ROOT / "examples/loops"
LOOPS = ROOT / "tests/fixtures/loops"
ENGINES = Path(os.environ.get("XDG_CACHE_HOME", BUILD / "tests/cache"), "breakeven/try/engines")
ON_FAKE = {"program": FAKE, "LD_LIBRARY_PATH": str(BUILD / "fake_cuda")}


class TryCase(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"
        ENGINES.mkdir(parents=True, exist_ok=True)
        (self.cache / "breakeven/try").mkdir(parents=True)
        (self.cache / "breakeven/try/engines").symlink_to(ENGINES)

    def write(self, text, name="mine.c"):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def breakeven(self, *arguments, **options):
        options.setdefault("XDG_CACHE_HOME", str(self.cache))
        return super().breakeven(*arguments, **options)

    def on_cpu(self, file, *arguments, **options):
        return self.breakeven("try", file, "--cpu-only", "--budget=0.05s", *arguments, **options)

    def on_fake(self, *arguments, **options):
        return self.json(*arguments, **ON_FAKE, **options)

    def plugin(self):
        """The one that was built last."""
        plugins = (self.cache / "breakeven/try/programs").glob("*/builds/plugin.so")
        return max(plugins, key=os.path.getmtime)
