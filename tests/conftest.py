import os
import shutil

import pytest
from hypothesis import settings

import airahead

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip fails: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def network():
    """Four stations from 6 January to 17 March 2025, on Berlin's clock."""
    return airahead.simulate_network(stations=4, days=70)


@pytest.fixture(scope="session")
def trained(network):
    """`auto`, briefly trained on the network's first 55 days."""
    return airahead.train(network, until="2025-03-02", settings={"members": 2, "steps": 200})
