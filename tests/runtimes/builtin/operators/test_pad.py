import pytest

from kbench.model.graph import Quantization
from support.movement_cases import ACTIVATION_TYPES, Cases


@pytest.mark.slow
def test_random_pads_match_the_oracle(tmp_path):
    cases = Cases(7)
    for dtype in [*ACTIVATION_TYPES, "int32"] * 8:
        shape = cases.shape(1, 5, longest=3)
        amounts = cases.random.choice([0, 0, 1, 2], (len(shape), 2))
        units = Quantization((0.5,), (cases.random.randint(-128, 128),))
        inputs = [cases.input(shape, dtype, units), cases.integers(amounts)]
        cases.add("PAD", inputs, [cases.output(amounts.sum(1) + shape, dtype, units)])
    for dtype in ACTIVATION_TYPES:  # rows so long that only their margins are filled
        inputs = [
            cases.input([2, 3, 4, 50], dtype),
            cases.integers([[0, 0], [1, 2], [3, 1], [0, 0]]),
        ]
        cases.add("PAD", inputs, [cases.output([2, 6, 8, 50], dtype)])
    cases.assert_match_oracle(tmp_path, vlens=(128, 256))


@pytest.mark.parametrize(
    ("amounts", "zero_point", "reason"),
    [
        ([[-1, 3]], 0, "with negative paddings"),
        ([[1, 2]], 0, "with output of shape 5 where 6 is due"),
        ([[0, 0], [1, 1]], 0, "with paddings of shape 2x2 where 1x2 is due"),
        ([[1, 1]], 128, "with a zero point of 128"),
    ],
)
def test_refuses_wrong_paddings(amounts, zero_point, reason):
    cases = Cases()
    output = cases.output([5], units=Quantization((0.5,), (zero_point,)))
    cases.add("PAD", [cases.input([3]), cases.integers(amounts)], [output])
    assert cases.refusal() == reason
