"""The reference kernels with weights cost what TFLM's do. These need a real library."""

import math

from support import packed_cases as packed
from support.packed_cases import add_decode, add_layer, by_channel
from support.real_tflm import NEEDS_TFLM
from support.sequence_cases import SUM_TYPES, add_lstm, add_product, add_svdf
from support.tflm_costs import assert_costs_match
from support.weighted_cases import ACTIVATION_TYPES, Cases

pytestmark = NEEDS_TFLM

# The image's side, its channels, the filter's side, the output's channels, and the stride.
CONVOLUTIONS = {
    "CONV_2D": [
        *((8, depth, 1, 8, 1) for depth in (1, 3, 8, 32)),
        *((8, depth, 3, 4, 1) for depth in (1, 3, 16)),
        (12, 1, 5, 4, 2),
    ],
    "DEPTHWISE_CONV_2D": [(8, 8, 1, 8, 1), (8, 8, 3, 8, 1), (8, 16, 5, 16, 2), (8, 1, 3, 8, 1)],
    "TRANSPOSE_CONV": [
        *((4, 8, 3, channels, 2) for channels in (1, 2, 3, 8, 32)),
        (6, 1, 2, 4, 2),
        (6, 4, 1, 4, 1),
        (4, 8, 4, 1, 2),
        (4, 4, 5, 8, 1),
    ],
}


def _weights(cases, dtype, shape, axis):
    if dtype == "int4":
        return packed.int4_weights(cases, shape, axis)
    if dtype == "float32":
        return cases.graph.constant(cases.random.normal(0, 0.2, shape).astype(dtype))
    units = by_channel(shape, axis, 0.005 / math.sqrt(math.prod(shape) / shape[axis or 0]))
    return cases.graph.constant(cases.random.randint(-127, 128, shape, "int8"), units)


def _add_layer(cases, kind, dtype, input_shape, shape, axis, stride=1):
    data = cases.input(input_shape, "int8" if dtype == "int4" else dtype)
    weights = _weights(cases, dtype, shape, axis)
    bias = cases.biases(data, weights, shape[axis or 0], SUM_TYPES[data.dtype])
    add_layer(cases, kind, data, weights, bias, stride)


def _add_layers(cases, dtype):
    for kind, sizes in CONVOLUTIONS.items():
        if (kind, dtype) == ("TRANSPOSE_CONV", "int4"):
            continue
        for side, depth, taps, channels, stride in sizes[-2:] if dtype == "int4" else sizes:
            cases.name = f"{kind} {dtype} {taps}x{taps}/{stride} {depth} to {channels}"
            is_depthwise = kind == "DEPTHWISE_CONV_2D"
            shape = (1, taps, taps, channels) if is_depthwise else (channels, taps, taps, depth)
            _add_layer(cases, kind, dtype, (1, side, side, depth), shape, 3 * is_depthwise, stride)
    for rows, depth, units in ((1, 128, 32), (16, 4, 16), (4, 16, 32)):
        for axis in (None, 0) if dtype in ("int8", "int16") else (None,):
            cases.name = f"FULLY_CONNECTED {dtype} {depth} to {units}" + " by unit" * (axis == 0)
            _add_layer(cases, "FULLY_CONNECTED", dtype, (rows, depth), (units, depth), axis)


def _add_sequences(cases, dtype):
    for batch, depth, units, time_major in ((1, 28, 20, 0), (1, 3, 8, 0), (2, 40, 48, 1)):
        cases.name = f"LSTM {dtype} {depth} to {units}"
        add_lstm(cases, dtype, batch, 3, depth, units, time_major=time_major, cell_clip=10.0)
    for depth, units, rank, memory in ((40, 64, 1, 8), (16, 16, 2, 32)):
        cases.name = f"SVDF {dtype} {depth} to {units}"
        add_svdf(cases, dtype, 1, depth, units, rank, memory, fused_activation_function=1)
    for name, sizes, options in (
        ("by a constant", (8, 32, 16, True), {}),
        ("of one row", (1, 32, 32), {}),
        ("that is shallow", (16, 4, 16), {"adj_y": True}),
        ("turned twice", (4, 16, 8), {"adj_x": True}),
    ):
        cases.name = f"BATCH_MATMUL {dtype} {name}"
        add_product(cases, dtype, ([2], [2]), *sizes, **options)


def _add_decodes(cases):
    shape = (32, 144)
    for dtype, axis, widths in (
        ("int8", 0, range(1, 8)),
        ("int8", 1, (2, 4, 6)),
        ("int16", 0, (4,)),
    ):
        units = by_channel(shape, axis)
        for bits in widths:
            cases.name = f"TFLM_DECODE {dtype} {bits} bits on axis {axis}"
            add_decode(
                cases, (packed.looked_up(cases, dtype, shape, units, bits), dtype, shape, units)
            )
    for dtype, axis in (("int8", None), ("int8", 0), ("int8", 1), ("float32", None)):
        cases.name = f"TFLM_DECODE {dtype} pruned on axis {axis}"
        units = None if axis is None else by_channel(shape, axis, zero_points=[1] * shape[axis])
        add_decode(cases, (packed.pruned(cases, dtype, shape), dtype, shape, units))
    for dtype, entry in (("int8", "uint16"), ("int16", "uint32")):
        cases.name = f"TFLM_DECODE {dtype} Huffman"
        add_decode(cases, (packed.huffman_coded(cases, dtype, shape, entry, 5), dtype, shape, None))


def cases():
    made = Cases(0)
    for dtype in (*ACTIVATION_TYPES, "int4"):
        _add_layers(made, dtype)
    for dtype in ACTIVATION_TYPES:
        _add_sequences(made, dtype)
    _add_decodes(made)
    return made.subgraphs()


def test_each_operator_costs_what_it_does_in_tflm(tmp_path):
    assert_costs_match(cases(), tmp_path)
