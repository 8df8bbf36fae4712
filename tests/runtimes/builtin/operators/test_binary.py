"""The functions of two or three tensors, beyond ADD, SUB and MUL."""

import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

FLOAT, BOOL, INT8 = spec("float32"), spec("bool"), spec("int8", units(0.1))
ALL_PAIRS = np.arange(-128, 128, dtype=np.int8)[:, None], np.arange(-128, 128, 5, dtype=np.int8)
# Each instantiation costs a compilation, and the relations share all but a line.
COMPARISONS = {
    "EQUAL": ("bool", "int8"),
    "NOT_EQUAL": ("int64",),
    "LESS": ("int32",),
    "LESS_EQUAL": ("float32",),
    "GREATER": ("float32",),
    "GREATER_EQUAL": ("int8",),
}


def add(cases, kind, dtypes, reach=8, result=None, **options):
    shapes = cases.broadcast_shapes(len(dtypes))
    operands = [cases.operand(shape, dtype) for shape, dtype in zip(shapes, dtypes, strict=True)]
    result = result or dtypes[-1]
    scaling = cases.operand((), result, reach)[1]
    cases.add(kind, operands, scaling, result, np.broadcast_shapes(*shapes), **options)


@pytest.mark.slow
def test_functions_of_stored_values_match_the_oracle(tmp_path):
    cases = Cases(seed=1)
    for _ in range(5):
        for kind, dtypes in {
            "MAXIMUM": ("int8", "int32", "float32"),
            "MINIMUM": ("int16", "int64", "float32"),
            "LOGICAL_AND": ("bool",),
            "LOGICAL_OR": ("bool",),
            "FLOOR_DIV": ("float32",),
            "FLOOR_MOD": ("float32",),
        }.items():
            for dtype in dtypes:
                add(cases, kind, [dtype] * 2)
    for dtype in ("int16", "float32") * 12:
        add(cases, "SELECT_V2", ["bool", dtype, dtype])
    wholes = np.arange(-6, 7, dtype=np.float32)[:, None], np.array([-3, 0.1, 2], np.float32)
    for kind in ("FLOOR_DIV", "FLOOR_MOD"):
        cases.add(kind, [(each, None) for each in wholes], shape=(13, 3))
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_division_matches_the_oracle(tmp_path):
    cases = Cases(seed=2)
    for activation in (0, 1, 2, 3):
        add(cases, "DIV", ["float32"] * 2, fused_activation_function=activation)
        divisors = np.array([-70000, -3, 1, 7, 2**28], np.int32)
        operands = [cases.operand((9, 1), "int32"), (divisors, None)]
        cases.add("DIV", operands, shape=(9, 5), fused_activation_function=activation)
    for reach in (0.05, 1, 8, 100, 3000):
        left, right = cases.units("int8", 8), cases.units("int8", 8)
        divisors = np.append(ALL_PAIRS[1], np.int8(right.zero_points[0]))
        operands = [(ALL_PAIRS[0], left), (divisors, right)]
        result, shape = cases.units("int8", reach), (256, divisors.size)
        cases.add("DIV", operands, result, shape=shape, fused_activation_function=int(reach == 8))
    # Scales whose ratio is all but 1/2 make ties, which the factor's last bits decide.
    for divisor in np.arange(1, 13) / 70:
        operands = [(ALL_PAIRS[0], units(divisor * 0.15)), (np.ones(1, np.int8), units(divisor))]
        cases.add("DIV", operands, units(0.3), fused_activation_function=0)
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_prelu_and_squared_difference_match_the_oracle(tmp_path):
    cases = Cases(seed=3)
    for _ in range(6):
        for dtypes in (("int8", "int8"), ("int16", "int8"), ("float32", "float32")):
            add(cases, "PRELU", dtypes, 30, dtypes[0])
        for dtype in ("int8", "int16", "int32", "float32"):
            add(cases, "SQUARED_DIFFERENCE", [dtype] * 2, 200)
        # A factor's last bits show in only a few int16 results of each thousand.
        data = cases.operand((1000,), "int16")
        cases.add("PRELU", [data, cases.operand((1000,), "int8", 1)], cases.units("int16", 8))
        operands = [data, cases.operand((1000,), "int16")]
        cases.add("SQUARED_DIFFERENCE", operands, cases.units("int16", 100))
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_comparisons_match_the_oracle(tmp_path):
    cases = Cases(seed=4)
    for kind, dtypes in COMPARISONS.items():
        for dtype in dtypes:
            for _ in range(3):
                add(cases, kind, [dtype] * 2, result="bool")
            # Equal operands, and small scales, at which different ones round alike.
            values = np.arange(-20, 20).astype(dtype)
            left, right = (cases.operand((), dtype, 0.2)[1] for _ in range(2))
            for scaling in (left, right):
                operands = [(values[:, None], left), (values, scaling)]
                cases.add(kind, operands, None, "bool", (40, 40))
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "inputs", "output"),
    [
        ("int16 input", "DIV", [spec("int16", units(1))] * 2, spec("int16", units(1))),
        ("not positive", "DIV", [INT8, spec("int8", units(0))], INT8),
        ("quantised int32", "DIV", [spec("int32", units(1))] * 2, spec("int32")),
        ("do not broadcast", "MAXIMUM", [FLOAT, spec("float32", shape=(2,))], FLOAT),
        ("int32 input", "FLOOR_MOD", [spec("int32")] * 2, spec("int32")),
        ("float32 input", "LOGICAL_OR", [FLOAT] * 2, FLOAT),
        ("float32 output", "LESS", [FLOAT] * 2, FLOAT),
        ("int16 input", "GREATER", [spec("int16", units(0.1))] * 2, BOOL),
        ("bool input", "LESS", [BOOL] * 2, BOOL),
        ("scale of 1 or more", "EQUAL", [spec("int8", units(1))] * 2, BOOL),
        ("float32 slopes", "PRELU", [INT8, FLOAT], INT8),
        ("1 inputs", "PRELU", [FLOAT], FLOAT),
        ("float32 condition", "SELECT_V2", [FLOAT] * 3, FLOAT),
        ("do not broadcast", "SELECT_V2", [spec("bool", shape=(4,)), FLOAT, FLOAT], FLOAT),
    ],
)
def test_refusals(reason, kind, inputs, output):
    assert_refused(reason, kind, inputs, output)
