"""Where .ci/tools unpacks the Debian packages that it must not install."""

import os
from pathlib import Path

from blackbox import ROOT

UNPACKED = Path(os.environ.get("UNPACKED_FOLDER", ROOT / "build-libraries"))
