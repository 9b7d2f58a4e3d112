"""Whether `try` can build a whole program here."""

import subprocess
import tempfile
from pathlib import Path

from blackbox import BUILD


def finds_llvm():
    """Asked with a source that does not compile, so that nothing is built."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.c").write_text("int main(")
        command = [BUILD / "breakeven", "try", "a.c", "--save=saved"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return "needs LLVM" not in done.stderr


HAS_LLVM = finds_llvm()
