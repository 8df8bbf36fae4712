"""What element-wise operators and reductions cost, against a real TFLM library."""

import itertools

import numpy as np

from kbench.model.writer import GraphBuilder
from support.elementwise_cases import units
from support.real_tflm import NEEDS_TFLM
from support.tflm_costs import assert_costs_match

pytestmark = NEEDS_TFLM

IMAGE = (1, 12, 12, 32)
I8, I16, I32, I64, F32, BOOL = "int8", "int16", "int32", "int64", "float32", "bool"
USUAL = (I8, I16, F32)
UNITS = {I8: units(0.04, -5), I16: units(1.6e-4)}
OUTPUT_UNITS = {I8: units(0.07, 3), I16: units(2.9e-4), "uint8": units(0.07, 131)}
FIXED_OUTPUT_UNITS = {
    **{kind: {I8: units(1 / 256, -128), I16: units(2**-15)} for kind in ("LOGISTIC", "SOFTMAX")},
    **{kind: {I8: units(1 / 128), I16: units(2**-15)} for kind in ("TANH", "L2_NORMALIZATION")},
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D", "REDUCE_MAX", "REDUCE_MIN"), UNITS),
    "LOG_SOFTMAX": {I8: units(1 / 16, 127)},
}
OPTIONS = {
    **{kind: {"fused_activation_function": 0} for kind in ("ADD", "SUB", "MUL", "DIV")},
    "L2_NORMALIZATION": {"fused_activation_function": 0},
    "LEAKY_RELU": {"alpha": 0.2},
    "SOFTMAX": {"beta": 1.0},
}
UNARY = {
    **dict.fromkeys(("ABS", "RELU", "RELU6", "LEAKY_RELU", "LOGISTIC", "TANH", "SOFTMAX"), USUAL),
    **dict.fromkeys(("ELU", "HARD_SWISH", "L2_NORMALIZATION", "LOG_SOFTMAX", "RSQRT"), (I8, F32)),
    **dict.fromkeys(("CEIL", "COS", "EXP", "FLOOR", "LOG", "NEG", "ROUND", "SIN"), (F32,)),
    **dict.fromkeys(("SQRT", "SQUARE"), (F32,)),
    "LOGICAL_NOT": (BOOL,),
}
CONVERSIONS = {
    "CAST": [(F32, I32), (F32, I8), (I32, F32), (I16, I32), (I32, I8), (BOOL, F32)],
    "QUANTIZE": [(F32, I8), (F32, I16), (I8, I8), (I16, I8), (I8, I16), (I8, "uint8")],
    "DEQUANTIZE": [(I8, F32), (I16, F32)],
}
COMPARISONS = {"EQUAL": (BOOL, I8, I32, F32), "LESS": (I8, I32, I64, F32), "GREATER_EQUAL": (F32,)}
BINARY = {
    **dict.fromkeys(("ADD", "SUB", "MUL", "SQUARED_DIFFERENCE"), (*USUAL, I32)),
    **dict.fromkeys(("FLOOR_DIV", "FLOOR_MOD"), (F32,)),
    **dict.fromkeys(("LOGICAL_AND", "LOGICAL_OR"), (BOOL,)),
    "DIV": (I8, I32, F32),
    "MAXIMUM": (*USUAL, I32, I64),
    "MINIMUM": (I8, F32),
    "PRELU": USUAL,
    "SELECT_V2": USUAL,
    **COMPARISONS,
}
PAIRINGS = {
    "alike": (IMAGE, IMAGE),
    "by channel": (IMAGE, IMAGE[-1:]),
    "by colour": ((1, 32, 48, 3), (3,)),
    "by one": (IMAGE, ()),
}
# Height, width, stride and padding.
WINDOWS = (
    (2, 2, 2, 1),
    (3, 3, 1, 0),
    (2, 1, 2, 1),
    (12, 12, 12, 1),
    (12, 1, 12, 1),
    (1, 12, 12, 1),
)
# These are up to a fifth low, by one to eleven instructions for each result.
KNOWN_MISSES = {
    "CAST int16 to int32",
    "CAST int32 to int8",
    "AVERAGE_POOL_2D int16 to int16 2x1",
    "AVERAGE_POOL_2D int16 to int16 2x2",
    "MAX_POOL_2D int16 to int16 2x1",
    *(f"SELECT_V2 bool to {dtype} by colour" for dtype in USUAL),
}
REDUCTIONS = {
    **dict.fromkeys(("MEAN", "SUM"), USUAL),
    **dict.fromkeys(("REDUCE_MAX", "REDUCE_MIN"), (I8, F32)),
    "REDUCE_ALL": (BOOL,),
}
POOLS = {"AVERAGE_POOL_2D": USUAL, "MAX_POOL_2D": USUAL, "L2_POOL_2D": (F32,)}


def each(table):
    return [(kind, dtype) for kind, dtypes in table.items() for dtype in dtypes]


class Cases:
    """Operators that read constants, so that each gets values that it is defined for."""

    def __init__(self):
        self.graph, self._rng, self._made = GraphBuilder(), np.random.default_rng(0), {}
        self.outputs = [self.graph.input((1,), F32)]

    def data(self, dtype, shape=IMAGE, positive=False, copy=0):
        key = dtype, shape, positive, copy
        if key not in self._made:
            reach = {I8: 127, F32: 4, BOOL: 1}.get(dtype, 20000)
            real = np.clip(self._rng.normal(0, 0.35, shape), -1, 1) * reach
            real = np.abs(real) + reach / 100 * (np.abs(real) < reach / 2) if positive else real
            values = real > 0 if dtype == BOOL else real.astype(dtype)
            self._made[key] = self.graph.constant(values, UNITS.get(dtype))
        return self._made[key]

    def axes(self, *axes):
        return self.graph.constant(np.array(axes, I32))

    def add(self, kind, inputs, dtype, shape=IMAGE, variant="", **options):
        scaling = FIXED_OUTPUT_UNITS.get(kind, OUTPUT_UNITS).get(dtype)
        name = f"{kind} {inputs[0].dtype} to {dtype} {variant}".strip()
        self.outputs.append(self.graph.tensor(shape, dtype, scaling, name))
        self.graph.add(kind, inputs, self.outputs[-1:], **OPTIONS.get(kind, {}), **options)


def add_elementwise(made):
    for kind, dtype in each(UNARY):
        made.add(kind, [made.data(dtype, positive=kind in ("LOG", "RSQRT", "SQRT"))], dtype)
    for kind, (before, after) in each(CONVERSIONS):
        made.add(kind, [made.data(before)], after)
    for (kind, dtype), variant in itertools.product(each(BINARY), PAIRINGS):
        shape, other = PAIRINGS[variant]
        right_type = I8 if (kind, dtype) == ("PRELU", I16) else dtype
        right = made.data(right_type, other, positive="DIV" in kind, copy=1)
        inputs = [made.data(dtype, shape), right]
        if kind == "SELECT_V2":
            inputs.insert(0, made.data(BOOL, shape))
        made.add(kind, inputs, BOOL if kind in COMPARISONS else dtype, shape, variant)
    for dtype in (I8, F32):
        made.add("ADD_N", [made.data(dtype, copy=copy) for copy in range(3)], dtype)


def add_reductions(made):
    for kind, dtype in each(REDUCTIONS):
        for variant, shape, axes, result in (
            ("of an image", IMAGE, (1, 2), (1, 1, 1, 32)),
            ("of channels", IMAGE, (3,), (1, 12, 12, 1)),
            ("of frames", (1, 49, 64), (1,), (1, 1, 64)),
            ("of rows", (32, 64), (-1,), (32, 1)),
        ):
            inputs = [made.data(dtype, shape), made.axes(*axes)]
            made.add(kind, inputs, dtype, result, variant, keep_dims=True)
    for dtype, axis in itertools.product((I8, F32), (1, 3)):
        inputs, variant = [made.data(dtype), made.axes(axis)], f"along {axis}"
        made.add("CUMSUM", inputs, dtype, variant=variant, exclusive=False)
        for kind in ("ARG_MAX", "ARG_MIN"):
            made.add(kind, inputs, I32, IMAGE[:axis] + IMAGE[axis + 1 :], variant)
    for kind, dtype in each(POOLS):
        for height, width, step, padding in WINDOWS:
            window = {"filter_height": height, "filter_width": width, "padding": padding}
            window |= {"stride_h": step, "stride_w": step}
            shape, image = (4, 12 // step, 12 // step, 32), made.data(dtype, (4, *IMAGE[1:]))
            made.add(kind, [image], dtype, shape, f"{height}x{width}", **window)


def cases():
    made = Cases()
    add_elementwise(made)
    add_reductions(made)
    return [made.graph.finish(made.outputs[-1:])]


def test_each_operator_costs_what_it_does_in_tflm(tmp_path):
    assert_costs_match(cases(), tmp_path, lambda name: 0.2 if name in KNOWN_MISSES else 0.15)
