import itertools

import numpy as np
import pytest

from support.elementwise_cases import Cases, units

pytestmark = pytest.mark.slow

TYPES = ("int8", "int16")
SHAPES = [
    *[((n,), (n,)) for n in (1, 63, 64, 65, 128, 129, 700)],
    ((3, 50, 7), (7,)),
    ((40,), (2, 9, 40)),
    ((300,), ()),
    ((5, 1), (5, 150)),
    ((2, 1, 6, 1), (1, 9, 1, 5)),
    ((2, 1, 3, 1, 2, 3), (3, 3, 2, 2, 1)),
]


def test_arithmetic(tmp_path):
    cases = Cases(seed=1)
    for kind, dtype, shapes in itertools.product(("ADD", "SUB", "MUL"), TYPES, SHAPES):
        a, b = cases.log_uniform(0.3, 10), cases.log_uniform(0.3, 10)
        symmetric = None if kind == "MUL" else cases.rng.random() < 0.5
        reaches = (a, b, a * b if kind == "MUL" else a + b)
        *scalings, after = (cases.units(dtype, reach, symmetric) for reach in reaches)
        values = [np.asarray(cases.values(shape, dtype)) for shape in shapes]
        cases.add(
            kind,
            list(zip(values, scalings, strict=True)),
            after,
            shape=np.broadcast_shapes(*shapes),
            fused_activation_function=int(cases.rng.choice([0, 0, 1, 2, 3])),
        )
    # Powers of two make ties, and factors that need no multiplier or no right shift.
    scales = [(1, 1, 1), (1, 1, 2), (1, 0.25, 4), (0.75, 1, 1), (1, 0.5, 0.25), (1, 1, 256)]
    for kind, dtype, (a, b, after) in itertools.product(("ADD", "SUB", "MUL"), TYPES, scales):
        values = cases.sweep(dtype) >> (6 if (kind, dtype) == ("MUL", "int16") else 0)
        operands = [(values, units(a)), (cases.rng.permutation(values), units(b))]
        cases.add(kind, operands, units(after), fused_activation_function=0)
    cases.assert_match_on_kelvin(tmp_path)


def test_leaky_relu_and_logistic(tmp_path):
    cases = Cases(seed=2)
    for dtype, alpha in itertools.product(TYPES, (0.0, 0.25, 0.3, 0.5, 0.7, 1.0, 1.4, -0.4)):
        cases.add("LEAKY_RELU", [(cases.sweep(dtype), units(0.1))], units(0.1), alpha=alpha)
        for values in (cases.sweep(dtype), cases.values(cases.shape(), dtype)):
            before, after = (cases.units(dtype, cases.log_uniform(1, 9), False) for _ in range(2))
            cases.add("LEAKY_RELU", [(values, before)], after, alpha=alpha)
    outputs = {"int8": units(1 / 256, -128), "int16": units(2**-15)}
    for dtype, reach in itertools.product(TYPES, np.geomspace(0.1, 2000, 20)):
        for values in (cases.sweep(dtype), cases.values(cases.shape(), dtype)):
            cases.add("LOGISTIC", [(values, cases.units(dtype, reach))], outputs[dtype])
    every_int16 = np.arange(-(2**15), 2**15).astype(np.int16)
    cases.add("LOGISTIC", [(every_int16, units(11 / 2**15))], outputs["int16"])
    cases.assert_match_on_kelvin(tmp_path)


def test_requantising(tmp_path):
    cases = Cases(seed=4)
    pairs = [*itertools.product(TYPES, (*TYPES, "int32")), *itertools.product(["int32"], TYPES)]
    for (before, after), symmetric in itertools.product(pairs, (False, True)):
        for values in (cases.sweep(before), cases.values(cases.shape(), before)):
            source, target = (cases.units(dtype, 8, symmetric) for dtype in (before, after))
            cases.add("QUANTIZE", [(values >> 8 * (before == "int32"), source)], target, after)
    cases.assert_match_on_kelvin(tmp_path)


def test_floats_fall_back(tmp_path):
    cases = Cases(seed=3)
    operand = (cases.values((5,), "float32"), None)
    cases.add("ADD", [operand, operand])
    cases.add("LOGISTIC", [operand])
    result = cases.assert_match_on_kelvin(tmp_path, fallbacks=2)
    assert {each.reason for each in result.fallbacks} == {"float32 has no Kelvin kernel"}
