import numpy as np
import pytest

from support.weighted_cases import ACTIVATION_TYPES, Cases, refusal


def add_mean(cases, dtype, shape, axes, keep_dims):
    data = cases.input(shape, dtype)
    result = np.zeros(shape).sum(tuple({axis % len(shape) for axis in axes}), keepdims=keep_dims)
    units = data.quantization if cases.chance(0.3) else cases.units(dtype, reach=1.5)
    inputs = [data, cases.graph.constant(np.array(axes, "int32"))]
    cases.graph.add("MEAN", inputs, [cases.output(result.shape, dtype, units)], keep_dims=keep_dims)


@pytest.mark.slow
def test_random_means_match_the_oracle(tmp_path):
    cases = Cases(6)
    for dtype in ACTIVATION_TYPES * 16:
        rank = cases.between(1, 5)
        shape = [cases.between(1, 5) for _ in range(rank)]
        axes = [cases.between(-rank, rank - 1) for _ in range(cases.between(1, 3))]
        add_mean(cases, dtype, shape, axes, keep_dims=cases.chance(0.5))
    for dtype in ACTIVATION_TYPES * 3:
        add_mean(cases, dtype, [cases.between(2, 7) for _ in range(4)], [1, 2], keep_dims=True)
    for dtype in "int8", "int16":  # more than a group of lanes, along each kind of axis
        for shape in (2, 5, 70), (70, 5), (35, 70):
            add_mean(cases, dtype, shape, [1], keep_dims=False)
    cases.assert_match_oracle(tmp_path)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"axes": {}}, "with axes unknown until run time"),
        ({"axes": {"dtype": "int64"}}, "with int64 axes"),
        ({"axes": {"data": np.int32(2).tobytes()}}, "with an axis out of range"),
        ({"input": {"shape": (0, 4)}}, "with empty input"),
        ({"input": {"shape": (1,) * 7}}, "with input of rank 7"),
        ({"output": {"shape": (3,)}}, "with output of shape 3 where 4 is due"),
    ],
)
def test_refuses_a_wrong_mean(changes, reason):
    tensors = {"input": ((3, 4), "int8"), "axes": ((1,), "int32"), "output": ((4,), "int8")}
    assert refusal("MEAN", tensors, {}, {"axes": {"data": bytes(4)}} | changes) == reason
