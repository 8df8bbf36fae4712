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
        result = kbench.run("soundstream", profile=True, output=folder)
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 1200, "height": 800})
        page.set_content(kbench.report(result, format="html"))
        page.wait_for_selector("#arena .point")
        bottom = page.locator("#arena").evaluate("card => card.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": 1200, "height": round(bottom) + 10})
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
