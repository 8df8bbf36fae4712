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


def test_extremes_gaps_and_slopes(tmp_path):
    cases = Cases(seed=5)
    for dtype, shapes in itertools.product(TYPES, SHAPES[3:12]):
        shape = np.broadcast_shapes(*shapes)
        operands = [cases.operand(each, dtype) for each in shapes]
        cases.add("SQUARED_DIFFERENCE", operands, cases.units(dtype, 200), shape=shape)
        for kind in ("MAXIMUM", "MINIMUM"):
            cases.add(kind, operands, operands[0][1], shape=shape)
        data = cases.values(shape, dtype), cases.units(dtype, 8, False)
        slopes = cases.constant(*cases.operand(shapes[1], "int8", 1))
        cases.add("PRELU", [data, slopes], cases.units(dtype, 8, False))
    cases.add("MAXIMUM", [cases.operand(shape, "int32") for shape in ((5, 9), (9,))])
    cases.assert_match_on_kelvin(tmp_path)


def test_activations(tmp_path):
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
    cases.add("TANH", [(every_int16, units(6 / 2**15))], outputs["int16"])
    for dtype, reach in itertools.product(TYPES, (0.5, 4, 9, 50)):
        for values in (cases.sweep(dtype), cases.values(cases.shape(), dtype)):
            operand = values, cases.units(dtype, reach)
            cases.add("TANH", [operand], units(2**-7 if dtype == "int8" else 2**-15))
            bytes_only = ("ABS", "ELU", "HARD_SWISH") if dtype == "int8" else ()
            for kind in ("RELU", "RELU6", *bytes_only):
                cases.add(kind, [operand], cases.units(dtype, reach))
    cases.assert_match_on_kelvin(tmp_path)


def test_softmax(tmp_path):
    cases = Cases(seed=6)
    for before, after, output_units in [
        ("int8", "int8", units(2**-8, -128)),
        ("int8", "int16", units(2**-16, -32768)),
        ("int16", "int16", units(2**-15)),
    ]:
        for reach, length in itertools.product((0.03, 5, 40, 3000), (1, 2, 17, 41, 65, 300)):
            operand = cases.operand((3, length), before, reach)
            cases.add("SOFTMAX", [operand], output_units, after, beta=cases.log_uniform(0.3, 3))
    cases.assert_match_on_kelvin(tmp_path)


def floats_around(centres):
    """Each float, and its three neighbours either way."""
    bits = centres.astype(np.float32).view(np.int32)
    return (bits[:, None] + np.arange(-3, 4, dtype=np.int32)).view(np.float32).ravel()


def test_conversions_of_floats(tmp_path):
    cases = Cases(seed=7)
    awkward = [1.0, 2**-7, 1 / 255, 2 - 2**-23, 1 + 2**-23, 3.0, 1e-30, 1e25]
    scales = [*awkward, *(cases.log_uniform(1e-5, 10) for _ in range(8))]
    for dtype, scale in itertools.product(TYPES, scales):
        stored = units(scale, cases.rng.integers(-128, 128))
        steps = np.concatenate([np.arange(-20, 20), cases.sweep(dtype)[:200].astype(int)])
        values = [
            floats_around((steps + 0.5) * stored.scales[0]),
            floats_around((steps[steps != 0][:60]) * stored.scales[0]),
            scale * cases.rng.choice([-1, 1], 200) * 2 ** cases.rng.uniform(-30, 29, 200),
            [0.0, -0.0, 1e-45, -1e-39],
        ]
        cases.add("QUANTIZE", [(np.concatenate(values).astype("f4"), None)], stored, dtype)
        cases.add("DEQUANTIZE", [(cases.sweep(dtype), stored)], None, "float32")
    cases.add("DEQUANTIZE", [(cases.sweep("uint8"), units(0.3, 201))], None, "float32")
    every_int16 = np.arange(-(2**15), 2**15).astype(np.int16)
    cases.add("DEQUANTIZE", [(every_int16, units(0.7, 32767))], None, "float32")
    cases.assert_match_on_kelvin(tmp_path)


def test_requantising(tmp_path):
    cases = Cases(seed=4)
    pairs = [*itertools.product(TYPES, (*TYPES, "int32")), *itertools.product(["int32"], TYPES)]
    for (before, after), symmetric in itertools.product(pairs, (False, True)):
        for values in (cases.sweep(before), cases.values(cases.shape(), before)):
            source, target = (cases.units(dtype, 8, symmetric) for dtype in (before, after))
            cases.add("QUANTIZE", [(values >> 8 * (before == "int32"), source)], target, after)
    for signed, unsigned in (units(1, -3), units(1, 125)), (units(1, 9), units(1.3, 200)):
        cases.add("QUANTIZE", [(cases.sweep("int8"), signed)], unsigned, "uint8")
        cases.add("QUANTIZE", [(cases.sweep("uint8"), unsigned)], signed, "int8")
    cases.assert_match_on_kelvin(tmp_path)


def test_floats_fall_back(tmp_path):
    cases = Cases(seed=3)
    operand = (cases.values((5,), "float32"), None)
    cases.add("ADD", [operand, operand])
    cases.add("LOGISTIC", [operand])
    result = cases.assert_match_on_kelvin(tmp_path, fallbacks=2)
    assert {each.reason for each in result.fallbacks} == {"float32 has no Kelvin kernel"}
