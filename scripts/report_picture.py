"""Makes the picture of the HTML report. It needs `chromium` on PATH.

python scripts/report_picture.py docs/report.png
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import kbench


def main(picture: Path) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH; install it")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        result = kbench.run(
            "soundstream",
            target="kelvin-timed",
            kernels="kelvin",
            profile=True,
            explain=True,
            clock="100MHz",
            deadline="20ms",
            output=folder,
        )
        report = Path(folder, "report.html")
        kbench.report(result, output=report)
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 1720, "height": 1240})
        costliest = max(result.ops, key=lambda op: op.cycles)
        page.goto(f"{report.as_uri()}#op={costliest.index}")
        page.wait_for_selector("#panel dd")
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
