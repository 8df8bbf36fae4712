import itertools

import pytest

from support.sequence_cases import add_product
from support.weighted_cases import ACTIVATION_TYPES, Cases, edited_refusal, quantized

BOTH = (False, True)


@pytest.mark.slow
def test_random_products_match_the_oracle(tmp_path):
    cases = Cases(3)
    for dtype, adj_x, adj_y, is_constant in itertools.product(ACTIVATION_TYPES * 2, *[BOTH] * 3):
        whole = [cases.between(2, 3) for _ in range(3)]
        batches = [
            [1 if cases.chance(0.3) else n for n in whole[cases.between(0, 3) :]] for _ in BOTH
        ]
        sizes = [cases.between(1, 7) for _ in range(3)]
        add_product(cases, dtype, batches, *sizes, is_constant, adj_x=adj_x, adj_y=adj_y)
    for adj_y, is_constant in itertools.product(BOTH, BOTH):  # in several tiles
        add_product(cases, "int8", ([], [2]), 2, 150, 70, is_constant, adj_y=adj_y)
    cases.assert_match_oracle(tmp_path)


def some_product(**options):
    cases = Cases()
    add_product(cases, "int16", ([2, 1], [3]), rows=4, depth=5, columns=7, **options)
    return cases.subgraphs()[0]


@pytest.mark.parametrize(("adj_x", "adj_y"), list(itertools.product(BOTH, BOTH)))
def test_macs_count_each_broadcast_product(adj_x, adj_y):
    assert some_product(adj_x=adj_x, adj_y=adj_y).operators[0].macs == 2 * 3 * 4 * 5 * 7


@pytest.mark.parametrize(
    ("position", "changes", "reason"),
    [
        (0, {"shape": (5,)}, "with input of rank 1"),
        (0, {"shape": (1, 2, 4, 5)}, "with shapes that do not fit together"),
        (0, {"shape": (2, 1, 4, 6)}, "with shapes that do not fit together"),
        (1, {"shape": (3, 5, 8)}, "with shapes that do not fit together"),
        (1, {"dtype": "int8"}, "with int8 weights for int16 input"),
        (1, quantized((1e-4,), 1), "with an int16 tensor that has a zero point"),
    ],
)
def test_refuses_a_wrong_product(position, changes, reason):
    assert edited_refusal(some_product(), position, changes) == reason
