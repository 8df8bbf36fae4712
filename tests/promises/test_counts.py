"""The same model gives the same count in every release."""

import csv
from itertools import groupby

import pytest

import kbench
from support import RELEASED
from support.rtl_programs import modelled_cycles

pytestmark = pytest.mark.slow


def rows_of(name):
    return list(csv.DictReader((RELEASED / name).read_text().splitlines()))


@pytest.mark.parametrize(
    "row", rows_of("counts.csv"), ids=lambda row: "-".join(list(row.values())[:4])
)
def test_a_bundled_model_keeps_its_counts(row, tool):
    if row["target"] == "kelvin":
        tool("renode")
    result = kbench.run(
        row["model"],
        target=row["target"],
        kernels=row["kernels"],
        profile=row["profile"] == "1",
        repeat=1,
    )
    assert [op.cycles for op in result.ops] == [int(count) for count in row["operators"].split()]
    assert (result.cycles, result.outputs) == (int(row["cycles"]), "match")


@pytest.mark.parametrize("group", ["cases", "more", "operators"])
def test_what_equals_the_rtl_still_does(shared, group):
    rows = [row for row in rows_of("exact-on-rtl.csv") if row["set"] == group]
    due, found = {}, {}
    for run, regions in groupby(rows, lambda row: (row["program"], row["waits"], row["target"])):
        cycles = modelled_cycles(shared, group, *run)
        for row in regions:
            due[*run, row["region"]] = int(row["cycles"])
            found[*run, row["region"]] = cycles[row["region"]]
    assert len(due) > 100
    assert found == due
