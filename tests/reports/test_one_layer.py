"""`kbench report --op`."""

import re

import pytest
from msgspec.structs import replace

import kbench
from kbench import InputError, Op
from kbench.reports.html.result import result_page
from kbench.reports.layer import find_layer, layers
from kbench.reports.slow_path import slow_path
from kbench.result.explanation import Explanation, Line
from kbench.result.record import Decline, TensorInfo
from support import assert_refused, cli
from support.reports import made_up, nested, with_floors, with_hostile_explanation


def shown(result, op, **options):
    return " ".join(kbench.report(result, op=op, **options).split())


def test_a_layer_has_its_own_facts_and_the_warnings_of_its_result():
    result = with_floors()
    layer = replace(
        result.ops[1],
        name="head",
        macs=1500,
        inputs=(TensorInfo("x", "int8", (1, 30)), TensorInfo("w", "int8", (50, 30), True)),
        kernel="reference",
        declines=(Decline("rvv", "its scale is odd"),),
        counters={"misses": 1234},
    )
    known = {"outputs": "mismatch", "notes": ("The log ends early.",), "kernels": "rvv"}
    result = replace(result, ops=(result.ops[0], layer), **known)
    text = shown(result, 1)
    for said in (
        "#1 FULLY_CONNECTED head",
        "600 modelled cycles, 35.5% of the inference",
        "1,500, at 0.40 modelled cycles each",
        "the reference kernel Why rvv declined it: its scale is odd",
        "100 modelled cycles, bound by memory; that is 16.7% of the cost",
        "constant int8 50x30 w",
        "misses 1,234",
        "Outputs mismatch",
        "The log ends early.",
        "run with --profile --explain on a target with a timing model",
    ):
        assert said in text
    assert shown(result, "#1") == shown(result, "head") == text
    assert "| constant | int8 | 50x30 | w |" in shown(result, 1, format="markdown")


def test_each_pass_of_a_loop_has_a_key():
    passes = tuple(Op(index=0, op="ADD", cycles=cycles) for cycles in (10, 20, 30))
    result = made_up([Op(index=7, op="WHILE", cycles=100, children=passes)])
    assert [layer.key for layer in layers(result)] == ["7", "7/0", "7/0:2", "7/0:3"]
    assert find_layer(result, "7/0:2").op.cycles == 20
    assert "Part of #7 WHILE Row one of 3 numbered 7/0" in shown(result, "7/0")
    assert "7/0:3 ADD 30 30.0%" in shown(result, 7)


def test_a_loops_body_is_never_given_the_key_of_its_condition():
    why = Explanation(cycles=500, instructions=500, mix={"alu": 500})
    slow = {"kernel": "reference", "declined": "it is odd", "floor_cycles": 5, "explanation": why}
    test, body = Op(index=0, op="LESS", cycles=10), Op(index=0, op="ADD", cycles=500, **slow)
    rows = test, body, test, body, test
    loop = Op(index=0, op="WHILE", cycles=1100, kernel="reference", children=rows)
    result = made_up([loop], "modelled cycles", kernels="rvv")
    for options in ({}, {"brief": True}, {"format": "markdown"}):
        text = kbench.report(result, **options)
        keys = re.findall(r"(0/0\S*)[ |]+ADD", text) + re.findall(r"ADD #(\S+)", text)
        assert set(keys) == {"0/0:2", "0/0:4"}
    assert slow_path(result, "NEW")[1].texts()[1][-1] == "#0/0:2"
    sections = {each.key: each for each in result_page(result).sections}
    for grid in filter(None, (each.grid for each in sections.values())):
        assert all(row[0].text == row[0].layer for row in grid.rows)
    for mark in sections["timeline"].chart.marks:
        assert mark.hover.startswith(find_layer(result, mark.layer).title)
    assert "ADD takes, in all passes, 90.9%" in sections["changes-to-try"].findings[0].text


def test_only_a_brief_report_leaves_out_cheap_lines():
    why = Explanation(
        cycles=78, instructions=78, lines=tuple(Line("k.cc", n, 13 - n) for n in range(1, 13))
    )
    result = made_up([Op(index=0, op="ADD", cycles=78, explanation=why)], "instructions")
    assert "1 1.3% k.cc:12" in shown(result, 0)
    assert "k.cc:10 --all shows 2 cheaper rows." in shown(result, 0, brief=True)
    assert "For stalls, run the model on a target with a timing model" in shown(result, 0)


def test_markdown_keeps_names_as_text():
    assert "<img" not in shown(with_hostile_explanation(made_up(cycles=700)), 0, format="markdown")


@pytest.mark.parametrize(
    ("result", "options", "words"),
    [
        (nested(), {"op": 9}, "no operator '9'; give one of 0, 1, 2, a nested one such as 1/0"),
        (nested(), {"op": ""}, "no operator ''"),
        (nested(), {"op": 0, "format": "csv"}, "a table or Markdown, not csv"),
        (made_up(), {"op": 0}, "run with --profile"),
        (nested(ops_are_types=True), {"op": 0}, "only a sum for each type"),
        (
            made_up([Op(index=n, op="A", cycles=1, name="x") for n in (3, 4)]),
            {"op": "x"},
            "of 3, 4",
        ),
    ],
)
def test_refusals(result, options, words):
    with pytest.raises(InputError, match=words):
        kbench.report(result, **options)


def test_the_command():
    nested().save("a.json")
    assert "301 ticks, 17.8% of the inference" in cli("report", "a.json", "--op", "1/1").stdout
    assert_refused(cli("report", "a.json", "--op", "1/2"), 2, "no operator '1/2'")
