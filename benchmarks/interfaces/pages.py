"""How soon a report can be used in Chromium: from opening its file until its first chart is drawn."""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from .measuring import report

_VISITS = 3
_DRAWN = """async () => {
  document.querySelector(".chart").scrollIntoView();
  while (!document.querySelector(".chart .main-svg")) await new Promise(requestAnimationFrame);
}"""


def visit(browser, path):
    """With a fresh profile, so nothing is cached."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
        began = time.perf_counter()
        tab.goto(path.resolve().as_uri(), timeout=0)
        tab.evaluate(_DRAWN)
        return time.perf_counter() - began


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        report({"usable": statistics.median(visit(browser, Path(sys.argv[1])) for _ in range(_VISITS))})
