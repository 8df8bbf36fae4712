"""Kelvin's LSTM, SVDF and BATCH_MATMUL, against Google's interpreter."""

import itertools

import pytest

from support import errata_of
from support.sequence_cases import TANH, add_lstm, add_product, add_svdf
from support.weighted_cases import Cases

pytestmark = pytest.mark.slow

BOTH = (False, True)
TYPES = ("int8", "int16")


def assert_all_fast(cases, folder, **options):
    result = cases.run(folder, target="kelvin-timed", kernels="kelvin", **options)
    assert result.fast_operators == len(result.ops), result.fallbacks
    assert errata_of(result) == []


def test_lstms_and_svdfs(tmp_path):
    cases = Cases(20)
    for dtype in TYPES * 5:
        add_lstm(
            cases,
            dtype,
            *(cases.between(1, most) for most in (3, 4, 40, 30)),
            cell_scale=2.0 ** cases.between(-15, -9) * cases.random.choice([1, 1, 1.3]),
            skew=0,
            time_major=cases.chance(0.5),
            fused_activation_function=1 if cases.chance(0.15) else TANH,
            cell_clip=cases.random.choice([0, 0.3, 10]),
        )
    for dtype in TYPES:
        add_lstm(cases, dtype, batch=1, steps=2, depth=150, units=135, skew=0, time_major=False)
        add_svdf(cases, dtype, batch=1, depth=70, units=131, rank=2, memory=20)
    for history_type in TYPES * 6:
        add_svdf(cases, history_type, *(cases.between(1, most) for most in (3, 40, 20, 3, 6)))
    assert_all_fast(cases, tmp_path, warmup=6, timing={"memory.latency": "20"})


def test_products(tmp_path):
    cases = Cases(3)
    for most, adj_x, adj_y, is_constant in itertools.product((7, 14, 70), *[BOTH] * 3):
        whole = [cases.between(1, 2) for _ in range(3)]
        batches = [
            [1 if cases.chance(0.3) else n for n in whole[cases.between(0, 3) :]] for _ in BOTH
        ]
        sizes = [cases.between(1, n) for n in (5, most, most)]
        add_product(cases, "int8", batches, *sizes, is_constant, adj_x=adj_x, adj_y=adj_y)
    for adj_y in BOTH:
        add_product(cases, "int8", ([2], []), 5, 40, 19, is_constant=True, adj_y=adj_y)
    add_product(cases, "int8", ([], []), 2, 900, 33, adj_y=True)  # too deep for a whole panel
    assert_all_fast(cases, tmp_path)
