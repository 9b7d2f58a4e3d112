"""The recorded machine's page in headless Chromium: alone in a folder, on a phone and in print."""

import json
import os
import re
import shutil
import subprocess
import unittest

from blackbox import RECORDED, Case, skip

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM or not shutil.which("gnuplot"):
    skip("no Chromium or no gnuplot")

# A frame, as the window itself cannot be made as narrow as a phone.
FRAME = """<!DOCTYPE html><iframe src="report.html" width="360" height="700"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: all("img").map((image) => image.naturalWidth > 0 && image.width > 280),
    outside: all("[src]:not([src^='data:']), link, script").length,
    deadLinks: all("a").filter((link) => !page.querySelector(link.hash)).length,
    headings: all("h2").map((heading) => heading.textContent),
  });
}</script>"""


class Browser(Case):
    def chromium(self, *arguments):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]
        flags += ["--disable-background-networking", "--disable-component-update"]
        flags += ["--allow-file-access-from-files", f"--user-data-dir={self.folder / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        done = subprocess.run(
            [CHROMIUM, *flags, *arguments], capture_output=True, text=True, check=True, timeout=120
        )
        return done.stdout

    def test_page(self):
        self.breakeven("report", RECORDED, "--out", self.folder / "whole")
        page = self.folder / "report.html"
        shutil.move(self.folder / "whole/report.html", page)
        shutil.rmtree(self.folder / "whole")
        frame = self.folder / "frame.html"
        frame.write_text(FRAME)
        seen = json.loads(
            re.search("<pre>(.*)</pre>", self.chromium("--dump-dom", frame.as_uri()))[1]
        )
        self.assertEqual((seen["overflow"], seen["outside"], seen["deadLinks"]), (0, 0, 0))
        self.assertEqual(seen["images"], [True] * 41)
        self.assertEqual(seen["headings"][:3], ["Verdicts", "Ten claims about GPUs", "matmul f32"])
        self.assertEqual(seen["headings"][-2:], ["Machine", "Method"])

        self.chromium(f"--print-to-pdf={self.folder / 'page.pdf'}", page.as_uri())
        pages = len(re.findall(rb"/Type\s*/Page\b", (self.folder / "page.pdf").read_bytes()))
        self.assertIn(pages, range(5, 40))


unittest.main()
