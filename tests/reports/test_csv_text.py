import csv

import pytest

from kbench.reports.escaping import csv_text


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("name", ["x;=1+1", 'x;"=1+1', "x; @A1;-1", "x\t=1", "=1", "a,b;+1"])
def test_no_cell_is_a_formula_wherever_the_line_is_split(name, delimiter):
    [cells] = csv.reader([csv_text([["a", name, 1]])], delimiter=delimiter)
    assert not any(cell.lstrip('" ').startswith(("=", "+", "-", "@")) for cell in cells)


def test_only_what_needs_it_is_quoted():
    row = ["a;b", 'say "x"', "CONV_2D", None, float("nan"), -1, 0.5]
    assert csv_text([row]) == '"a;b","say ""x""",CONV_2D,,,-1,0.5\n'
