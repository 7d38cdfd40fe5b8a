"""How soon a report can be used in Chromium: from opening its file until its first chart is drawn."""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from .measuring import report

_VISITS = 3
# A closed station's charts are drawn only when it is opened.
_TO_FIRST_CHART = "[...document.querySelectorAll('.chart')].find(chart => chart.checkVisibility()).scrollIntoView()"
_IS_DRAWN = "() => !!document.querySelector('.chart .main-svg')"


def visit(browser, path):
    """With a fresh profile, so nothing is cached."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
        began = time.perf_counter()
        tab.goto(path.resolve().as_uri())
        tab.evaluate(_TO_FIRST_CHART)
        tab.wait_for_function(_IS_DRAWN)
        return time.perf_counter() - began


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        report({"usable": statistics.median(visit(browser, Path(sys.argv[1])) for _ in range(_VISITS))})
