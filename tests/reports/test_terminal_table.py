"""The layout that all the terminal's tables share."""

import pytest
from rich.cells import cell_len

from kbench.reports.blocks import text_grid
from kbench.reports.terminal.table import Layout, Overflow, Slot, fit


def plain(lines):
    return [line.plain for line in lines]


@pytest.mark.parametrize(
    ("overflow", "expected"),
    [
        (Overflow.PUSH, [" 7 long name  1,000"]),
        (Overflow.WRAP, [" 7 long    1,000", "     name"]),
        (Overflow.SPLIT, [" 7 long n  1,000", "     ame"]),
        (Overflow.BELOW, [" 7         1,000", "     long name"]),
        (Overflow.ABOVE, [" 7 long name", "           1,000"]),
    ],
)
def test_a_long_text_loses_nothing(overflow, expected):
    layout = Layout([Slot(2), Slot(6, False, overflow), Slot(6)], page_width=20, gap=1)
    assert plain(layout.row(["7", "long name", "1,000"])) == expected
    assert plain(layout.row(["7", "fitted", "1,000"])) == [" 7 fitted  1,000"]


@pytest.mark.parametrize(
    ("page_width", "widths"), [(80, [20, 8, 11]), (35, [12, 8, 11]), (10, [6, 6, 11])]
)
def test_the_widest_text_gives_way_and_no_count_does(page_width, widths):
    grid = text_grid(("A", "B", "C"), [("a" * 20, "b" * 8, "123,456,789")], text_columns=2)
    layout = fit(grid, page_width, gap=2, overflow=Overflow.WRAP, min_text_width=6)
    assert [slot.width for slot in layout.slots] == widths


def test_wide_characters_line_up_by_cells():
    grid = text_grid(("Name", "N"), [("畳み込み", "1"), ("a", "22")])
    lines = plain(fit(grid, 5, gap=2, length=cell_len).table(grid))
    assert lines == ["Name       N", "畳み込み   1", "a         22"]
