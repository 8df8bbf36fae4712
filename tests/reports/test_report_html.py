"""The HTML report, in real Chromium."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import kbench
from kbench import Op
from support import dense_graph, save_model
from support.made_history import at, commit
from support.reports import HOSTILE, made_up, nested, with_floors, with_hostile_explanation

pytestmark = pytest.mark.slow


def column(page, number):
    return page.locator(f"#operators tbody td:nth-child({number})").all_inner_texts()


def test_names_stay_text(show, tmp_path):
    model = save_model([dense_graph(names=(HOSTILE, HOSTILE))], tmp_path / "=<b>\"m'.tflite")
    result = kbench.run(model, profile=True)
    # No model that runs has such an operator, and no file such a name; a log can have both.
    ops = tuple(replace(op, op=HOSTILE) for op in result.ops)
    result = replace(result, ops=ops, model=replace(result.model, name=HOSTILE), notes=(HOSTILE,))
    page = show(result)
    assert page.inner_text("h1").startswith(HOSTILE)
    assert column(page, 2) == [HOSTILE] * 3
    assert page.locator("#operators tbody .name").last.text_content() == HOSTILE
    expect(page.locator("#types .ytick")).to_contain_text(HOSTILE[:15])
    for chart, marks in {"timeline": 3, "types": 1, "per-mac": 2, "arena": 4}.items():
        expect(page.locator(f"#{chart} .mark")).to_have_count(marks)
    page.locator("#timeline .mark").first.hover(force=True)
    expect(page.locator("#timeline .tip")).to_contain_text(HOSTILE[:59])
    assert page.locator("body :is(img, b), svg a").count() == 0
    page = show(result, replace(result, ops=ops[1:]))
    expect(page.locator("#changes .ytick").first).to_contain_text(HOSTILE[:15])
    assert page.locator("body :is(img, b), svg a").count() == 0


def test_a_history(show):
    wrong, slower = at(2, 5, outputs="mismatch"), at(3, 1500, {"commit_subject": HOSTILE})
    page = show(slower, at(1), wrong)
    expect(page.locator("#count-0 .xtick")).to_have_text([commit(n)[:7] for n in (1, 2, 3)])
    expect(page.locator("#count-0 .mark")).to_have_count(3)
    page.locator("#count-0 .mark").last.hover(force=True)
    expect(page.locator("#count-0 .tip")).to_contain_text("#1 CONV_2D +500")
    assert HOSTILE in page.inner_text("#steps-0") and page.locator("body :is(img, b)").count() == 0
    assert f"Wrong outputs at {commit(2)[:7]}" in page.inner_text("p.warning[role=alert]")


def test_sorting_filtering_and_dark_mode(show):
    page = show(nested())
    expect(page.locator("#timeline .mark")).to_have_count(5)
    assert column(page, 1) == ["0", "1", "1/0", "1/1", "2"]
    for expected in (["1,000", "600", "301", "200", "90"], ["90", "200", "301", "600", "1,000"]):
        page.get_by_role("button", name="Ticks").first.click()
        assert column(page, 3) == expected
    page.fill("#operators input", "conv")
    assert column(page, 3) == ["90", "1,000"]
    paper = page.locator("#timeline")
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(paper).to_have_css("background-color", "rgb(24, 30, 40)")
    page.click("#theme")
    expect(paper).to_have_css("background-color", "rgb(255, 255, 255)")


def test_nothing_is_drawn_that_was_not_measured(show):
    page = show(made_up(cycles=1234, outputs="mismatch", outputs_reason="byte 3 differs"))
    assert "1,234\nticks" in page.inner_text("#headlines")
    assert "byte 3 differs" in page.get_by_role("alert").inner_text()
    assert page.locator(".chart, table").count() == 0
    page = show(nested(ops_are_types=True))
    assert "only a sum for each type" in page.inner_text("#notes")
    assert page.locator("#timeline, #memory").count() == 0


def test_thousands_of_operators(show):
    ops = [Op(index=i, op="ADD", cycles=90_000 if i == 4321 else 10, macs=5) for i in range(5000)]
    page = show(made_up(ops))
    expect(page.locator("#timeline .mark")).to_have_count(3)
    assert "with MACs: 1 here" in page.inner_text("#per-mac p")
    page.get_by_role("button", name="Ticks").first.click()
    assert column(page, 1)[0] == "4321"
    expect(page.locator("#operators tfoot")).to_contain_text("139,990100%25,000")
    page = show(made_up(ops), fragment="#op=999")
    expect(page.locator("#panel h2")).to_have_text("#999 ADD")
    expect(page.locator("#operators .chosen")).to_contain_text("999ADD")


def test_the_flame_graph_and_the_tables_of_explain(show, dense):
    result = kbench.run(dense, target="coralnpu", profile=True, explain=True)
    page = show(result)
    first = result.ops[0]
    assert f"{first.explanation.instructions:,}" in page.text_content("#stalls tbody tr")
    assert "Softmax" in page.text_content("#functions")
    assert "softmax.h:" in page.text_content("#lines")
    boxes = page.locator("#flame .mark")
    box = page.locator("#flame .mark[data-layer='0']").first
    whole = boxes.first.bounding_box()["width"]
    share = first.cycles / sum(op.cycles for op in result.ops)
    assert box.bounding_box()["width"] / whole == pytest.approx(share, abs=0.01)
    box.hover(force=True)
    expect(page.locator("#flame .tip")).to_contain_text(f"{first.cycles:,} modelled cycles")
    box.click(force=True)
    expect(page.locator("#flame text").filter(has_text="SOFTMAX")).to_have_count(0)

    expect(page.locator("#panel h2")).to_contain_text("#0 FULLY_CONNECTED")
    loop = first.explanation.loops[0]
    assert loop.instructions[0].text in page.text_content("#panel .loop[open] .code")
    assert f"{first.explanation.lines[0].cycles:,}" in page.inner_text("#panel .lines tbody tr")
    page.click("#flame .reset")
    expect(page.locator("#flame text").filter(has_text="#2 SOFTMAX")).to_be_visible()

    page = show(with_hostile_explanation(result), fragment="#op=0")
    for part in ("h2", ".functions", ".lines", ".loop .code", ".loop .source"):
        expect(page.locator(f"#panel {part}")).to_contain_text(HOSTILE)
    expect(page.locator("#flame text").filter(has_text="#0")).to_contain_text(HOSTILE[:20])
    for table in ("functions", "lines", "traffic"):
        assert HOSTILE in page.text_content(f"#{table} tbody")
    assert page.locator("body :is(img, b), svg a").count() == 0


def test_the_roofline_has_each_operator_with_macs_under_its_roof(show):
    page = show(with_floors())
    expect(page.locator("#roofline .mark")).to_have_count(4)
    marks = page.locator("#roofline .mark").evaluate_all("all => all.map(shape => shape.__data__)")
    assert [(mark["x"], mark["y"]) for mark in marks] == [
        (1500 / 1600, 15),
        (28.8, 32),
        (1500 / 1600, 2.5),
        (28.8, 28.8),
    ]
    expect(page.locator("#floors tbody tr").first).to_contain_text("1FULLY_CONNECTED600")
