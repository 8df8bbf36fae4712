"""A reader's way through the page of one result, in Debian's Firefox."""

import shutil

import pytest
from msgspec.structs import replace

import kbench
from kbench import Op
from support import missing
from support.reports import HOSTILE, made_up, with_hostile_explanation

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or missing("firefox-esr is not on PATH")
    browser = Marionette(
        bin=program, port=0, headless=True, gecko_log=str(tmp_path / "firefox.log")
    )
    try:
        browser.start_session()
        browser.timeout.implicit = 20
        browser.set_window_rect(width=1280, height=900)
        yield browser
    finally:
        browser.cleanup()


def test_from_the_total_to_the_line(firefox, tmp_path):
    from marionette_driver import Wait
    from marionette_driver.keys import Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        Wait(firefox, timeout=20).until(
            lambda _: text in firefox.execute_script(script, [selector]),
            message=f"{selector}: {text}",
        )

    [explained] = with_hostile_explanation(made_up()).ops
    others = [Op(index=n, op="ADD", cycles=2) for n in range(1, 500)]  # enough to be packed
    result = replace(made_up([explained, *others]), measure="modelled cycles")
    kbench.report(result, output=tmp_path / "report.html")
    firefox.navigate((tmp_path / "report.html").as_uri())
    wait_for("#headlines", "1,698")
    find("#timeline [data-layer='0']").click()
    wait_for("#panel .loop .source", f":1  {HOSTILE}")
    assert firefox.get_url().endswith("#op=0")
    find("#timeline .canvas").send_keys(Keys.END, Keys.ENTER)
    wait_for("#panel h2", "#499 ADD")
    find("#theme").click()
    find("#operators input").send_keys("#7")
    wait_for("#operators output", "1 of 500 rows")
    firefox.navigate("about:blank")
    firefox.go_back()
    firefox.refresh()
    wait_for("#operators output", "1 of 500 rows")
    wait_for("#panel h2", "#499 ADD")
    assert find("#operators input").get_property("value") == "#7"
    assert find("#timeline").value_of_css_property("background-color") == "rgb(24, 30, 40)"
    assert firefox.execute_script("return document.querySelectorAll('img, b').length") == 0
