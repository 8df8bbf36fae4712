import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

Q15 = units(2**-15)


@pytest.mark.parametrize(
    ("kind", "int8_units"), [("LOGISTIC", units(1 / 256, -128)), ("TANH", units(1 / 128))]
)
@pytest.mark.slow
def test_random_cases_match_the_oracle(kind, int8_units, tmp_path):
    cases = Cases(seed=list(kind.encode()))
    for reach in np.geomspace(0.1, 2000, 24):
        cases.add(kind, [(cases.sweep("int8"), cases.units("int8", reach))], int8_units)
        cases.add(kind, [(cases.sweep("int16"), cases.units("int16", reach))], Q15)
        cases.add(kind, [(cases.values(cases.shape(), "float32", reach / 10), None)])
    for scale in (2**-12, 2**-11, 1.0005 * 2**-12, 0.9995 * 2**-11):
        cases.add(kind, [(cases.sweep("int16"), units(scale))], Q15)
    every_int16 = np.arange(-(2**15), 2**15).astype(np.int16)
    cases.add(kind, [(every_int16, units(11 / 2**15))], Q15)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "data", "output"),
    [
        ("uint8 input", "TANH", spec("uint8", units(1)), spec("uint8", units(1))),
        ("int16 output", "LOGISTIC", spec("int8", units(1)), spec("int16", Q15)),
        ("other than -128", "LOGISTIC", spec("int8", units(1)), spec("int8", units(1 / 256))),
        ("other than 1/32768", "TANH", spec("int16", Q15), spec("int16", units(1e-3))),
        ("other than 0", "TANH", spec("int16", units(1e-3, 1)), spec("int16", Q15)),
        ("too large", "LOGISTIC", spec("int16", units(3)), spec("int16", Q15)),
        ("too small", "TANH", spec("int16", units(1e-20)), spec("int16", Q15)),
        ("too small", "TANH", spec("int8", units(1e-20)), spec("int8", units(1 / 128))),
    ],
)
def test_refusals(reason, kind, data, output):
    assert_refused(reason, kind, [data], output)
