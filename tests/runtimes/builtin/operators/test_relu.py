import math

import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

FLOAT = spec("float32")


@pytest.mark.parametrize("kind", ["RELU", "RELU6", "LEAKY_RELU"])
@pytest.mark.slow
def test_random_cases_match_the_oracle(kind, tmp_path):
    cases = Cases(seed=list(kind.encode()))
    for dtype in ("int8", "int16", "float32") * 10:
        values = cases.values(cases.shape(), dtype) if dtype == "float32" else cases.sweep(dtype)
        reach = cases.log_uniform(2, 30)
        symmetric = None if kind == "RELU" else False
        before, after = (cases.units(dtype, reach, symmetric) for _ in range(2))
        options = {"alpha": cases.rng.uniform(-1, 1.5)} if kind == "LEAKY_RELU" else {}
        cases.add(kind, [(values, before)], after, **options)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "data", "output"),
    [
        ("int32 input", "RELU", spec("int32"), spec("int32")),
        ("int8 output", "RELU6", FLOAT, spec("int8", units(1))),
        ("different sizes", "LEAKY_RELU", FLOAT, spec("float32", shape=(5,))),
        ("other than 0", "RELU", spec("int16", units(1, 1)), spec("int16", units(1))),
        ("too far apart", "RELU", spec("int8", units(1e30)), spec("int8", units(1e-30))),
        ("no scale", "RELU6", spec("int8"), spec("int8")),
    ],
)
def test_refusals(reason, kind, data, output):
    assert_refused(reason, kind, [data], output)


def test_alpha_must_be_a_number():
    assert_refused("alpha of nan", "LEAKY_RELU", [FLOAT], FLOAT, alpha=math.nan)
