"""What sums, scans or normalises along axes, beyond MEAN and SOFTMAX."""

import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units
from support.weighted_cases import refusal

FLOAT, INT8 = spec("float32"), spec("int8", units(0.1))
REDUCTIONS = {
    "SUM": ("int8", "int16", "float32"),
    "REDUCE_MAX": ("int8", "float32"),
    "REDUCE_MIN": ("int8", "float32"),
    "REDUCE_ALL": ("bool",),
    "ARG_MAX": ("int8",),
    "ARG_MIN": ("float32",),
}


def add_reduction(cases, kind, dtype):
    shape, is_search = cases.shape(most_axes=5, longest=4), kind.startswith("ARG")
    axes = cases.rng.integers(-len(shape), len(shape), 1 if is_search else cases.rng.integers(1, 4))
    options = {} if is_search else {"keep_dims": bool(cases.rng.random() < 0.5)}
    kept = np.zeros(shape).sum(tuple(set(axes % len(shape))), keepdims=any(options.values())).shape
    values, scaling = cases.operand(shape, dtype)
    if is_search:
        ties = (values // 4 if dtype == "float32" else values // 64, scaling)
        cases.add(kind, [ties], None, "int32", kept, axes)
    else:
        after = cases.units(dtype, 30) if kind == "SUM" else scaling
        cases.add(kind, [(values, scaling)], after, dtype, kept, axes, **options)


@pytest.mark.slow
def test_reductions_match_the_oracle(tmp_path):
    cases = Cases(seed=1)
    for kind, dtypes in REDUCTIONS.items():
        for dtype in dtypes * 6:
            add_reduction(cases, kind, dtype)
    # TFLM goes by the output's size, whatever keep_dims says.
    cases.add("SUM", [cases.operand((2, 3), "float32")], shape=(2, 1), axes=[1], keep_dims=False)
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_accumulations_match_the_oracle(tmp_path):
    cases = Cases(seed=2)
    for number, dtype in enumerate(("int8", "float32") * 8):
        shape = cases.shape()
        values, scaling = cases.operand(shape, dtype)
        others = [(cases.values(shape, dtype), scaling) for _ in range(1 + number % 3)]
        cases.add("ADD_N", [(values, scaling), *others], cases.units(dtype, 50))
        axis = cases.rng.integers(-len(shape), len(shape))
        options = {"exclusive": bool(number & 2), "reverse": bool(number & 4)}
        cases.add("CUMSUM", [(values, scaling)], cases.units(dtype, 50), axes=axis, **options)
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_normalisations_match_the_oracle(tmp_path):
    cases = Cases(seed=3)
    for dtype in ("int8", "int8", "float32") * 6:
        shape = (*cases.shape(2), int(cases.log_uniform(1, 200)))
        data, is_float = cases.operand(shape, dtype, cases.log_uniform(0.1, 60)), dtype == "float32"
        after = None if is_float else units(1 / 128)
        cases.add("L2_NORMALIZATION", [data], after, fused_activation_function=0)
        cases.add("LOG_SOFTMAX", [data], None if is_float else units(1 / 16, 127))
    tiny = np.array([[0, 0], [0, 1], [1, -1], [2, 1]])
    for data in ((tiny.astype("int8"), units(1)), (tiny.astype("float32") * 1e-7, None)):
        cases.add("L2_NORMALIZATION", [data], data[1], fused_activation_function=0)
    window = {"filter_height": 3, "filter_width": 2, "stride_h": 2, "stride_w": 1}
    for padding, shape in enumerate([(2, 4, 5, 3), (2, 3, 4, 3)]):
        image = cases.operand((2, 7, 5, 3), "float32")
        options = {"padding": padding, "fused_activation_function": 3 * padding}
        cases.add("L2_POOL_2D", [image], shape=shape, **window, **options)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "inputs", "output"),
    [
        ("1 inputs", "ADD_N", [FLOAT], FLOAT),
        ("input of shape 6", "ADD_N", [FLOAT, spec("float32", shape=(6,))], FLOAT),
        ("quantised differently", "ADD_N", [INT8, spec("int8", units(0.2))], INT8),
        ("unknown until run time", "CUMSUM", [FLOAT, spec("int32", shape=())], FLOAT),
        ("other than 1/16", "LOG_SOFTMAX", [INT8], INT8),
        ("last axis", "L2_NORMALIZATION", [spec("float32", shape=())], spec("float32", shape=())),
    ],
)
def test_refusals(reason, kind, inputs, output):
    assert_refused(reason, kind, inputs, output)


@pytest.mark.parametrize(
    ("kind", "changes", "reason"),
    [
        ("ARG_MAX", {"output": {"dtype": "int64"}}, "with int64 output for int8 input"),
        ("SUM", {"output": {"shape": (5,)}}, "with output of shape 5 where 4 is due"),
        ("REDUCE_MAX", {"output": {"quantization": units(2)}}, "quantised differently"),
        ("REDUCE_ALL", {}, "with int8 input"),
    ],
)
def test_refuses_a_wrong_reduction(kind, changes, reason):
    tensors = {"input": ((3, 4), "int8"), "axes": ((1,), "int32"), "output": ((4,), "int8")}
    assert reason in refusal(kind, tensors, {}, {"axes": {"data": bytes(4)}} | changes)
