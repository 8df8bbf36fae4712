"""Exploring the page of one result in real Chromium: choosing layers, tables, phones and paper."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from kbench import Op
from kbench.target.placement import RegionUse
from support.reports import made_up, nested

pytestmark = pytest.mark.slow

WHITE, DARK = "rgb(255, 255, 255)", "rgb(24, 30, 40)"


def layered():
    """Layer N takes 100 + N ticks, but for layer 7."""
    types = ("CONV_2D", "DEPTHWISE_CONV_2D")
    return made_up(
        [
            Op(index=n, op=types[n % 2], cycles=5000 if n == 7 else 100 + n, macs=50, name=f"l{n}")
            for n in range(80)
        ]
    )


def numbers(page):
    return page.locator("#operators tbody td:first-child")


def test_a_layer_is_chosen_anywhere_and_kept_in_the_url(show):
    page = show(layered())
    assert page.locator(".findings code").last.inner_text() == "kbench advise"
    title = page.locator("#panel h2")
    for place, key in {"timeline": 7, "per-mac": 7, "costliest": 79, "operators": 3}.items():
        page.click(f"#{place} [data-layer='{key}']")
        expect(title).to_have_text(f"#{key} DEPTHWISE_CONV_2D l{key}")
        assert page.url.endswith(f"#op={key}")
        expect(page.locator("#timeline .chosen")).to_have_attribute("data-layer", str(key))
        page.keyboard.press("Escape")
        expect(title).to_be_hidden()
    expect(page.locator("#operators [data-layer='3'] a")).to_be_focused()
    expect(page.locator("#operators [data-layer='3']")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#panel dd").first).to_have_text("103 ticks, 0.6% of the inference")
    page.click("#next")
    expect(title).to_have_text("#4 CONV_2D l4")
    page.focus("#timeline .canvas")
    for key in ("End", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(title).to_have_text("#78 CONV_2D l78")
    page.reload()
    expect(title).to_have_text("#78 CONV_2D l78")
    page.goto(page.url.replace("=78", "=<b>800"))
    expect(page.locator("#panel p")).to_have_text("This result has no layer <b>800.")


def test_each_pass_of_a_loop_is_its_own_layer_and_no_total_counts_twice(show):
    first, loop, last = nested().ops
    passes = (Op(index=0, op="ADD", cycles=200), Op(index=0, op="ADD", cycles=301))
    page = show(made_up([first, replace(loop, children=passes), last]), fragment="#op=1")
    page.locator("#panel .calls tbody tr").last.click()
    expect(page.locator("#panel dd").first).to_contain_text("301 ticks")
    assert page.url.endswith("#op=1/0:2")
    for words, total in {"": "1,690", "#1": "600", "add": "501", "#1/0": "200"}.items():
        page.fill("#operators input", words)
        expect(page.locator("#operators tfoot td").nth(2)).to_have_text(total)


def test_a_table_filters_exactly_and_is_the_same_after_back(show):
    page = show(layered())
    scroll = page.locator("#operators .scroll")
    scroll.evaluate("box => box.scrollTop = 900")
    page.locator("#operators").get_by_role("button", name="Share").click()
    assert scroll.evaluate("box => box.scrollTop") == 0
    page.fill("#operators input", "#7")
    expect(numbers(page)).to_have_text(["7"])
    page.fill("#operators input", "l7")
    page.select_option("#operators select", "CONV_2D")
    for _ in range(2):
        expect(numbers(page)).to_have_text(["78", "76", "74", "72", "70"])
        expect(page.locator("#operators tfoot")).to_have_text("Total8705.4%250")
        expect(page.locator("#operators input")).to_have_value("l7")
        page.goto("about:blank")
        page.go_back()


def test_the_memory_card_leads_to_the_pictures_and_keeps_the_layer(show):
    regions = (RegionUse("ram", 9000, {".arena": 4000}),)
    page = show(replace(layered(), memory=regions), fragment="#op=7")
    expect(page.locator("#memory")).not_to_be_in_viewport()
    page.click("#headlines a")
    expect(page.locator("#memory")).to_be_in_viewport()
    assert page.url.endswith("#op=7")


def test_a_drag_zooms_and_chooses_nothing(show):
    page = show(layered())
    marks = page.locator("#timeline .mark")
    page.locator("#timeline [data-layer='2']").drag_to(page.locator("#timeline [data-layer='7']"))
    expect(marks).to_have_count(6)
    expect(page.locator("#panel")).to_be_hidden()
    page.click("#timeline .reset")
    expect(marks).to_have_count(80)


def test_the_theme_outlives_a_reload_and_paper_is_light(show):
    page = show(nested())
    page.click("#theme")
    page.reload()
    expect(page.locator("#timeline")).to_have_css("background-color", DARK)
    page.emulate_media(media="print")
    expect(page.locator("#timeline")).to_have_css("background-color", WHITE)
    expect(page.locator("h1")).to_have_css("color", "rgb(27, 34, 48)")


def test_a_phone_shows_names_with_costs_and_scrolls_over_a_chart(page, show):
    page.set_viewport_size({"width": 390, "height": 800})
    show(layered())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    row = page.locator("#operators [data-layer='7']")
    name = "cell => getComputedStyle(cell, '::after').content"
    assert row.locator("[data-name]").evaluate(name) == '"l7"'
    share = row.locator(".share").bounding_box()
    assert share["x"] + share["width"] < 390
    mark = page.locator("#timeline [data-layer='7']")
    mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
    box, before = mark.bounding_box(), page.evaluate("scrollY")
    finger = page.context.new_cdp_session(page)
    for kind, rise in (("touchStart", 0), ("touchMove", 40), ("touchMove", 150)):
        point = {"x": box["x"] + 10, "y": box["y"] + 10 - rise}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    expect(page.locator("#panel")).to_be_hidden()
    assert page.evaluate("scrollY") > before + 50
    mark.tap()
    expect(page.locator("#panel h2")).to_have_text("#7 DEPTHWISE_CONV_2D l7")
