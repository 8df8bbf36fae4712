"""The rvv set lays a layer out by its shape and its numbers. These layers meet every layout."""

from dataclasses import replace

import numpy as np
import pytest

import kbench
from kbench.model.graph import Model, Quantization
from kbench.model.reader import read_model
from kbench.runtimes.builtin.arena import plan_arena
from kbench.runtimes.builtin.kernel_sets.rvv.weighted import OPERATORS
from kbench.runtimes.builtin.program import prepare
from support import errata_of
from support.weighted_cases import SAME, VALID, Cases

CONV, DEPTHWISE, TRANSPOSED = "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"
# The kind, the input's shape, the output's channels, the taps, and anything unusual.
LAYERS = [
    (CONV, (2, 9, 11, 8), 40, (3, 3), {}),  # read in place, with a gathered frame
    (CONV, (1, 7, 7, 64), 16, (1, 1), {}),
    (CONV, (1, 1, 1, 41), 70, (3, 3), {}),  # most taps only see padding
    (CONV, (1, 13, 20, 3), 8, (3, 3), {"stride": 2}),  # pixels abreast, off the words' bounds
    (CONV, (1, 14, 23, 1), 5, (4, 5), {}),
    (CONV, (1, 40, 1, 12), 33, (5, 1), {"dilation": 3}),
    (CONV, (1, 8, 9, 24), 36, (2, 3), {"groups": 3, "dilation": 2}),
    (CONV, (1, 3, 3, 150), 2, (3, 3), {"padding": VALID}),  # few channels
    (CONV, (1, 4, 4, 260), 34, (3, 3), {}),  # few windows at once; in 16x8, long sums
    (CONV, (1, 5, 5, 8), 20, (1, 1), {"weight": -128}),
    (CONV, (1, 5, 6, 10), 20, (3, 2), {"groups": 10}),  # depthwise in all but name
    (DEPTHWISE, (2, 7, 13, 8), 8, (3, 3), {}),
    (DEPTHWISE, (1, 9, 12, 24), 24, (3, 5), {"dilation": 2}),
    (DEPTHWISE, (1, 6, 6, 35), 70, (3, 3), {"stride": 2}),
    (DEPTHWISE, (1, 8, 12, 4), 12, (2, 2), {}),
    (DEPTHWISE, (1, 12, 17, 1), 8, (5, 4), {"stride": 2}),
    (DEPTHWISE, (1, 9, 1, 50), 50, (9, 1), {"padding": VALID}),
    (TRANSPOSED, (1, 3, 19, 8), 4, (3, 4), {"stride": 2}),
    (TRANSPOSED, (1, 2, 14, 6), 3, (2, 2), {"stride": 3}),  # some phases have no taps
]


def add_layer(cases, dtype, kind, shape, channels, taps, unusual, loudest=0):
    """Each channel's factor is up to 2 to the power of `loudest` above what suits its sums."""
    padding, stride, dilation = (
        unusual.get(key, usual)
        for key, usual in (("padding", SAME), ("stride", 1), ("dilation", 1))
    )
    data, depth = cases.input(shape, dtype), shape[3] // unusual.get("groups", 1)
    size = (1, *taps, channels) if kind == DEPTHWISE else (channels, *taps, depth)
    values = cases.random.randint(-127, 128, size, "int8")
    if "weight" in unusual:
        values[0], cases._values[-1][0, 0] = unusual["weight"], np.iinfo(dtype).min
    scales = 2 ** cases.random.uniform(-1, loudest, channels) / (
        74 * (values.size / channels) ** 0.5
    )
    units = Quantization(
        tuple(np.float32(scales).tolist()), (0,) * channels, 3 * (kind == DEPTHWISE)
    )
    weights = cases.graph.constant(values, units)
    inputs = [data, weights]
    biases = cases.biases(data, weights, channels, "int32" if dtype == "int8" else "int64")
    options = {"padding": padding, "stride_h": stride, "stride_w": stride, **cases.activation()}
    spans = [(count - 1) * dilation * (padding == VALID) for count in taps]
    steps = [
        len(range(span, extent, stride)) for span, extent in zip(spans, shape[1:], strict=False)
    ]
    if kind == TRANSPOSED:
        steps = [extent * stride for extent in shape[1:3]]
        inputs = [cases.graph.constant(np.int32([shape[0], *steps, channels])), weights, data]
    else:
        options |= {"dilation_h_factor": dilation, "dilation_w_factor": dilation}
    if kind == DEPTHWISE:
        options["depth_multiplier"] = channels // depth
    output = cases.output((shape[0], *steps, channels), dtype)
    cases.graph.add(kind, [*inputs, biases], [output], **options)


def every_layout():
    cases = Cases(16)
    for dtype in ("int8", "int16"):
        for layer in LAYERS:
            add_layer(cases, dtype, *layer)
        for layer in (LAYERS[0], LAYERS[13]):  # factors above 1
            add_layer(cases, dtype, *layer, loudest=12)
    return cases


def vectorised(model):
    program = prepare(model)
    calls = {
        op: OPERATORS[op.type](op, call, 128) if op.type in OPERATORS else call
        for op, call in program.calls.items()
    }
    return replace(program, calls=calls)


def test_the_layers_meet_every_kernel():
    calls = vectorised(Model("layouts", tuple(every_layout().subgraphs()), b"")).calls.values()
    tiles = ("FourPixels", "TwoPixels", "OnePixel", "Unpaired", "FewChannels")
    kernels = {f"Conv{tile}" for tile in tiles} | {f"Depthwise{tile}" for tile in tiles[1:3]}
    assert {call.kernel for call in calls} == kernels
    long_sums = {call.header for call in calls if call.types == ("int16", "int64")}
    assert long_sums == {"rvv/conv.h", "rvv/depthwise.h"}


@pytest.mark.slow
def test_every_layout_matches_the_oracle(tmp_path):
    every_layout().assert_match_oracle(tmp_path)


@pytest.mark.parametrize("name", ["models/micro_speech", "models/kws_int8", "field/activity"])
def test_gathered_windows_take_little_of_the_arena(shared, name):
    model = read_model((shared / f"{name}.tflite").read_bytes(), name)
    assert plan_arena(vectorised(model)).size <= 1.25 * plan_arena(prepare(model)).size + 8192


@pytest.mark.slow
def test_the_kernels_build_without_optimisation(tmp_path):
    cases = Cases(1)
    add_layer(cases, "int8", *LAYERS[0])
    assert cases.run(tmp_path, kernels="rvv", target="coralnpu", opt="0").fast_operators == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "most"), [("resnet_int8", 3.0e6), ("kws_int8", 1.0e6), ("vww_int8", 3.8e6)]
)
def test_the_modelled_cycles_of_convolutional_models(shared, name, most):
    model = shared / f"models/{name}.tflite"
    result = kbench.run(model, target="coralnpu", iterations=1, kernels="rvv")
    assert (result.outputs, errata_of(result)) == ("match", [])
    assert result.cycles <= most
