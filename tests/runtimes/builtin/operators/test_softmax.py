import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

OUTPUT_UNITS = {
    ("int8", "int8"): units(2**-8, -128),
    ("int8", "int16"): units(2**-16, -32768),
    ("int16", "int16"): units(2**-15),
    ("float32", "float32"): None,
}
INT8 = spec("int8", OUTPUT_UNITS["int8", "int8"])


@pytest.mark.slow
def test_random_cases_match_the_oracle(tmp_path):
    cases = Cases(seed=1)
    for (before, after), output_units in OUTPUT_UNITS.items():
        for reach in np.geomspace(0.1, 3000, 20):
            shape = (*cases.shape(most_axes=3, longest=3), cases.rng.integers(1, 50))
            operand = cases.values(shape, before, reach), cases.units(before, reach)
            cases.add("SOFTMAX", [operand], output_units, after, beta=cases.log_uniform(0.3, 3))
    # Pairs show each knot of both int16 tables at nearly full precision.
    gaps = np.arange(0, 2**16, 16)
    pairs = np.stack([np.full_like(gaps, 32767), 32767 - gaps], axis=1).astype(np.int16)
    cases.add("SOFTMAX", [(pairs, units(10 / 2**16))], units(2**-15), beta=1.0)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "data", "output", "beta"),
    [
        ("int8 output for int16", spec("int16", units(1)), INT8, 1.0),
        ("output of shape 3x2", spec("float32"), spec("float32", shape=(3, 2)), 1.0),
        ("last axis", spec("float32", shape=()), spec("float32", shape=()), 1.0),
        ("other than 1/256", INT8, spec("int8", units(1 / 255, -128)), 1.0),
        ("other than -32768", INT8, spec("int16", units(2**-16)), 1.0),
        ("other than 0", spec("int16", units(1, 1)), spec("int16", units(2**-15)), 1.0),
        ("beta of -1", INT8, INT8, -1.0),
        ("too small", INT8, INT8, 1e-9),
    ],
)
def test_refusals(reason, data, output, beta):
    assert_refused(reason, "SOFTMAX", [data], output, beta=beta)
