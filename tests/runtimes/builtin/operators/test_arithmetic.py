import numpy as np
import pytest

from support.elementwise_cases import Cases, assert_refused, spec, units

TYPES = ("int8", "int16", "int32", "float32")
FLOAT = spec("float32")


@pytest.mark.parametrize("kind", ["ADD", "SUB", "MUL"])
@pytest.mark.slow
def test_random_cases_match_the_oracle(kind, tmp_path):
    cases = Cases(seed=list(kind.encode()))
    for dtype in TYPES * 20:
        shapes = cases.broadcast_shapes()
        values = [np.asarray(cases.values(shape, dtype, reach=4)) for shape in shapes]
        scalings = [None] * 3
        if dtype == "int32":
            values = [np.asarray(x >> int(cases.rng.choice([0, 17, 28]))) for x in values]
        else:
            a, b = cases.log_uniform(0.3, 10), cases.log_uniform(0.3, 10)
            reaches = (a, b, a * b if kind == "MUL" else a + b)
            symmetric = None if kind == "MUL" else False
            scalings = [cases.units(dtype, reach, symmetric) for reach in reaches]
        cases.add(
            kind,
            list(zip(values, scalings[:2], strict=True)),
            scalings[2],
            shape=np.broadcast_shapes(*shapes),
            fused_activation_function=int(cases.rng.choice([0, 0, 1, 2, 3])),
        )
    # A factor's last bits show in only a few int16 results of each thousand.
    for _ in range(10):
        operands = [(cases.sweep("int16"), cases.units("int16", 1)) for _ in range(2)]
        cases.add(kind, operands, cases.units("int16", 1), fused_activation_function=0)
    if kind == "MUL":  # converters give a scale of 0 to a state that starts as zeros
        operands = [(cases.sweep("int16"), units(scale)) for scale in (3e-5, 0)]
        cases.add(kind, operands, units(1e-42), fused_activation_function=0)
    cases.assert_match(tmp_path)


@pytest.mark.parametrize(
    ("reason", "kind", "inputs", "output"),
    [
        ("1 inputs", "ADD", [FLOAT], FLOAT),
        ("uint8 input", "ADD", [spec("uint8", units(1))] * 2, spec("uint8", units(1))),
        ("float32 and int32 inputs", "MUL", [FLOAT, spec("int32")], FLOAT),
        ("int32 output", "SUB", [FLOAT, FLOAT], spec("int32")),
        ("do not broadcast", "ADD", [FLOAT, spec("float32", shape=(2,))], FLOAT),
        ("do not broadcast", "ADD", [FLOAT, FLOAT], spec("float32", shape=(4, 2, 3))),
        ("do not broadcast", "ADD", [FLOAT, FLOAT], spec("float32", shape=(3,))),
        ("no scale", "ADD", [spec("int8")] * 2, spec("int8")),
        ("quantised int32", "ADD", [spec("int32", units(1))] * 2, spec("int32")),
        ("too far apart", "SUB", [spec("int16", units(1))] * 2, spec("int16", units(1e-6))),
        ("zero point of 200", "ADD", [spec("int8", units(1, 200))] * 2, spec("int8", units(1))),
        ("other than 0", "MUL", [spec("int16", units(1, 3))] * 2, spec("int16", units(1))),
    ],
)
def test_refusals(reason, kind, inputs, output):
    assert_refused(reason, kind, inputs, output)
