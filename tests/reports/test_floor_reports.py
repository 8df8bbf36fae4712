"""Floors in the terminal and in Markdown."""

import io

from rich.console import Console

import kbench
from kbench.reports.terminal.result import print_result
from support.reports import nested, with_floors


def printed(result):
    console = Console(file=io.StringIO(), width=80)
    print_result(result, console)
    return console.file.getvalue()


def test_operators_are_ranked_by_the_cycles_above_the_floor():
    lines = printed(with_floors()).splitlines()
    at = lines.index("How far from the limit")
    assert [line.split() for line in lines[at + 2 : at + 5]] == [
        ["#1", "FULLY_CONNECTED", "600", "100", "500", "16.7%", "memory"],
        ["#0", "CONV_2D", "1,000", "900", "100", "90.0%", "arithmetic"],
        ["#2", "RESHAPE", "90", "0", "90", "0.0%"],
    ]
    assert "1,000 modelled cycles, 59.2%" in kbench.report(with_floors(), format="markdown")


def test_a_count_under_its_floor_is_pointed_out():
    assert "Under" not in printed(with_floors())
    assert "call for: #0." in " ".join(printed(with_floors(800)).split())


def test_a_result_without_floors_has_no_such_table():
    assert "limit" not in printed(nested())
