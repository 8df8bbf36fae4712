"""Fixtures that open reports in real Chromium. conftest.py gives them to every test."""

import shutil

import pytest

import kbench
from support import missing


@pytest.fixture(scope="module")  # while Playwright is up, no test can start an event loop
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or missing("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, tmp_path):
    """Any console error, dialog or request but for the test's own files fails the test."""
    faults = []
    page = browser.new_page(offline=True, has_touch=True)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    own = tmp_path.as_uri()
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(page, tmp_path):
    """`show(*results)` gives the page of their report, once it has unpacked its data."""

    def open_report(*results, fragment=""):
        kbench.report(*results, output=tmp_path / "report.html")
        page.goto("about:blank")  # or a new fragment alone would load nothing
        page.goto((tmp_path / "report.html").as_uri() + fragment)
        page.wait_for_selector("[aria-busy]", state="detached")
        return page

    return open_report
