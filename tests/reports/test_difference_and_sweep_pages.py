"""The page of a difference and the overview of a sweep, in real Chromium."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from kbench.sweeps.rows import Row
from kbench.sweeps.sweep import write_outputs
from support.made_results import made, op
from support.reports import HOSTILE, made_up, nested

pytestmark = pytest.mark.slow


def test_two_results(show):
    base = nested()
    new = made_up([replace(base.ops[0], cycles=1169), *base.ops[1:]])
    page = show(base, new)
    assert "1.10 times slower\n+169 ticks (+10.0%)" in page.inner_text("#headlines")
    expect(page.locator("#changes .mark")).to_have_count(1)
    page = show(base, replace(new, measure="cycles", target="fpga"))
    assert page.locator("#differences dd").all_inner_texts() == ["ticks → cycles"]
    assert "BASE does not record: target." in page.inner_text("#differences")
    assert "1.10\nNEW cycles / BASE ticks" in page.inner_text("#headlines")
    assert "+169" not in page.inner_text("body")


def test_a_point_of_a_sweep_names_its_run_and_opens_its_report(page, tmp_path):
    rows = [
        Row("a", HOSTILE, HOSTILE, {}, nested(arena_bytes=2000), None),
        Row("b", "net", "fast", {}, made_up(cycles=50, arena_bytes=9000), None),
        Row("c", "net", "broken", {}, None, HOSTILE),
    ]
    write_outputs(rows, tmp_path / "sweep")
    page.goto((tmp_path / "sweep/index.html").as_uri())
    page.click("#theme")  # the link must outlive a redrawing
    points = page.locator("#plot-ticks .mark")
    expect(points).to_have_count(2)
    assert page.locator(".legend span").all_inner_texts() == [HOSTILE, "fast"]
    assert page.inner_text("#problems dd") == HOSTILE
    points.last.hover(force=True)
    expect(page.locator(".tip")).to_contain_text(f"{HOSTILE}, {HOSTILE}1,690 ticks")
    assert page.locator("body :is(img, b), svg a").count() == 0
    points.last.click(force=True)
    expect(page).to_have_url((tmp_path / "sweep/reports/a.html").as_uri())


def test_a_difference_on_a_phone(page, show):
    slow = op("SOFTMAX", 900) | {"kernel": "reference", "declined": HOSTILE}
    base = made(op("DEPTHWISE_CONV_2D", 142_999_100), op("SOFTMAX", 903))
    new = made(op("DEPTHWISE_CONV_2D", 9_999_100) | {"kernel": "rvv"}, slow, kernels="rvv")
    page.set_viewport_size({"width": 390, "height": 800})
    show(base, new)
    expect(page.get_by_text("14.3 times faster", exact=True)).to_be_in_viewport()
    expect(page.locator("#slow-pathNEW tbody")).to_contain_text(HOSTILE)
    change = page.locator("#operators tbody").get_by_text("-133,000,000").bounding_box()
    assert change["x"] + change["width"] <= 390 == page.evaluate("document.body.scrollWidth")
    folded = page.locator("#operators-trivial tbody tr")
    expect(folded).to_be_hidden()
    page.get_by_text("-3 instructions in all").click()
    expect(folded).to_be_visible()
    expect(folded).to_contain_text("SOFTMAX")


def test_from_the_best_run_to_its_report_and_back(page, tmp_path):
    rows = [
        Row("a", "net", "opt=0", {}, made(cycles=900), None),
        Row("b", "net", "opt=2", {}, made(cycles=500), None, budgets=("--max-arena",)),
        Row("c", "net", "opt=3", {}, made(cycles=100), None, ("the arena is too large",)),
    ]
    write_outputs(rows, tmp_path)
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#matrix td:has(.best) a")).to_have_text("500 instructions")
    expect(page.locator("#runs-0 .ytick")).to_have_text(["opt=2", "opt=0"])
    page.click("#best a")
    expect(page).to_have_title("net, opt=2 · kbench")
    expect(page.locator("#headlines")).to_contain_text("held to --max-arena")
    page.click("#back")
    page.get_by_role("link", name="100 instructions").click()
    expect(page).to_have_title("net, opt=3 · kbench")
    expect(page.get_by_role("alert")).to_contain_text("The arena is too large")
