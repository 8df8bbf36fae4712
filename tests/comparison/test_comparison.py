"""Pairing operators, listing the set-up, and telling a change from noise."""

import random

import pytest

from kbench.comparison import alignment
from kbench.comparison.changes import compare_results
from kbench.comparison.record import SetupDifference
from kbench.result.build_facts import ModelInfo
from support.made_results import made, op


def events(base, new):
    rows = compare_results(made(*base), made(*new)).operators
    return [(row.status, row.latest.index) for row in rows if row.status != "kept"]


@pytest.mark.parametrize("width", [16, None])
def test_one_layer_among_its_like_is_one_insertion(width):
    base = [op("FC", 1000 + 10 * i, width) for i in range(20)]
    new = [*base[:7], op("FC", 1500, 16), *base[7:]]
    assert events(base, new) == [("inserted", 7)]
    assert events(new, base) == [("removed", 7)]


def test_shapes_outweigh_counts():
    base = [op("FC", 100, 8), op("FC", 200, 16)]
    assert events(base, [op("FC", 100, 4), op("FC", 200, 8), op("FC", 900, 16)]) == [
        ("inserted", 0)
    ]


def test_a_widened_network_has_no_insertion():
    base, new = ([op("FC", 2**i, 2**i) for i in range(first, first + 8)] for first in (1, 2))
    assert events(base, new) == [("reshaped", i) for i in reversed(range(8))]


@pytest.mark.parametrize("cells", [2**25, 300])
def test_the_pairing_is_the_longest_whenever_it_claims_so(monkeypatch, cells):
    monkeypatch.setattr(alignment, "_MAX_CELLS", cells)
    generator = random.Random(0)
    for _ in range(200):
        base = generator.choices("ABC", k=generator.randint(1, 30))
        new = [*base]
        for _ in range(generator.randint(1, 4)):
            at, size = generator.randint(0, len(new)), generator.choice([0, 1, 1, 9])
            new[at : at + generator.randint(0, 1)] = generator.choices("ABC", k=size)
        longest = [0] * (len(new) + 1)
        for name in base:
            above = [*longest]
            for j, other in enumerate(new):
                longest[j + 1] = max(above[j + 1], longest[j], above[j] + (name == other))
        sides = (made(*(op(n, generator.randint(1, 99)) for n in s)).ops for s in (base, new))
        found = alignment.align(*sides, 1)
        ordered = [found.partners[j] for j in sorted(found.partners)]
        assert ordered == sorted(set(ordered))
        assert all(base[i] == new[j] for j, i in found.partners.items())
        assert len(ordered) == longest[-1] or (not found.is_best and cells == 300)


@pytest.mark.slow
def test_the_largest_model_is_aligned():
    base = [op("FC", 1000 + i % 7) for i in range(99_998)]
    new = [*base[:10], op("FC", 9000), *base[10:90_000], op("FC", 5000), *base[90_000:]]
    assert events(base, new) == [("inserted", 10), ("inserted", 90_001)]


def test_sums_by_type_are_not_taken_for_operators():
    found = compare_results(made(op("A", 1), op("A", 2)), made(op("A", 6), ops_are_types=True))
    assert found.operators == ()
    assert [(t.base_count, t.new_count, t.change.ratio) for t in found.types] == [(2, None, 2)]


def test_only_real_differences_in_the_set_up_are_listed():
    base = made(op("A", 1), flags=("-g", "-O2", '-DBENCHMARK_NAME="a"'), compiler="clang")
    new = made(flags=("-g", "-Os", '-DBENCHMARK_NAME="b"'), model=ModelInfo("b", "a" * 64))
    assert compare_results(base, new).setup == (
        SetupDifference("profile", "on", "off"),
        SetupDifference("compiler", "clang", None),
        SetupDifference("flags", "-O2", "-Os"),
    )


def test_the_order_of_flags_is_a_difference():
    found = compare_results(made(flags=("-O2", "-O0")), made(flags=("-O0", "-O2")))
    assert found.setup == (SetupDifference("flags", "-O2 -O0", "-O0 -O2"),)


@pytest.mark.parametrize(
    ("measure", "before", "after", "is_noise"),
    [
        ("cycles", (90, 100, 130), (95, 110, 125), True),
        ("instructions", (90, 100, 130), (95, 110, 125), False),
        ("cycles", (100, 100), (110, 110), False),
        ("cycles", (100,), (95, 110, 125), False),
        ("cycles", (99, 100, 101), (109, 110, 9000), False),
        ("cycles", (*[100] * 9, 9000), (110,) * 10, False),
    ],
)
def test_noise_needs_evidence(measure, before, after, is_noise):
    base, new = (
        made(op("A", cycles, samples=samples), iterations=samples, measure=measure)
        for cycles, samples in ((100, before), (110, after))
    )
    found = compare_results(base, new)
    assert found.total.is_noise == found.operators[0].change.is_noise == is_noise
