"""The functions of one number, CAST, ELU and HARD_SWISH."""

import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

FLOAT = spec("float32")
OF_ANY_FLOAT = ("ABS", "CEIL", "COS", "ELU", "EXP", "FLOOR", "HARD_SWISH", "NEG", "ROUND", "SIN")
# Each type comes and goes once or more; every pair would cost 36 compilations.
CASTS = (
    ("float32", "int8"),
    ("float32", "uint32"),
    ("float32", "bool"),
    ("int32", "int16"),
    ("int8", "uint32"),
    ("uint32", "float32"),
    ("int16", "int32"),
    ("bool", "float32"),
)


@pytest.mark.slow
def test_plain_functions_match_the_oracle(tmp_path):
    cases = Cases(seed=1)
    halves = np.arange(-20, 20, dtype=np.float32) / 2
    for values in (halves, *(cases.values((3, 30), "float32", reach) for reach in (1e-4, 1, 30))):
        for kind in (*OF_ANY_FLOAT, "SQUARE"):
            cases.add(kind, [(values, None)])
        for kind in ("LOG", "RSQRT", "SQRT"):
            cases.add(kind, [(np.abs(values[values != 0]), None)])
    cases.add("LOGICAL_NOT", [cases.operand((4, 5), "bool")])
    cases.add("ABS", [(cases.sweep("int16"), None)])
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_quantised_functions_match_the_oracle(tmp_path):
    cases = Cases(seed=2)
    for _ in range(12):
        reach = cases.log_uniform(0.01, 300)
        for kind, dtype in (
            ("ABS", "int8"),
            ("ABS", "int16"),
            ("ELU", "int8"),
            ("HARD_SWISH", "int8"),
        ):
            before, after = cases.units(dtype, reach), cases.units(dtype, reach)
            cases.add(kind, [(cases.sweep(dtype), before)], after if reach < 50 else before)
        for dtype in ("int8", "int16"):
            before, values = cases.units(dtype, reach), cases.sweep(dtype)
            positive = values[values >= before.zero_points[0]]
            cases.add("RSQRT", [(positive, before)], cases.units(dtype, 5 / reach**0.5))
    # The factor's last bits show only in a few of the largest results.
    upper = np.arange(15000, 20000, dtype=np.int16)
    cases.add("RSQRT", [(upper, units(1.0558457e-4))], units(2.7379196e-5))
    cases.assert_match(tmp_path)


@pytest.mark.slow
def test_casts_match_the_oracle(tmp_path):
    cases = Cases(seed=3)
    for before, after in CASTS:
        for reach in (2, 1000, 2e9):
            values = cases.values((64,), before, reach)
            values[0] = 0
            cases.add("CAST", [(values, None)], None, after)
    extremes = np.array([-np.inf, -5e9, -128, -0.5, 128, 3e9, 5e9, np.inf, np.nan], np.float32)
    for after in ("int8", "uint32"):
        cases.add("CAST", [(extremes, None)], None, after)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "data", "output"),
    [
        ("int8 input", "EXP", spec("int8", units(1)), spec("int8", units(1))),
        ("different sizes", "SQRT", FLOAT, spec("float32", shape=(7,))),
        ("int64 output", "CAST", FLOAT, spec("int64")),
        ("uint8 input", "CAST", spec("uint8"), FLOAT),
        ("no scale", "ABS", spec("int8"), spec("int8")),
        ("not positive", "RSQRT", spec("int8", units(0)), spec("int8", units(1))),
        ("other than 0", "ABS", spec("int16", units(1, 1)), spec("int16", units(1))),
        ("too far apart", "HARD_SWISH", spec("int8", units(1)), spec("int8", units(1e-3))),
    ],
)
def test_refusals(reason, kind, data, output):
    assert_refused(reason, kind, [data], output)
