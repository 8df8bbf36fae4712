"""Float layers as int8 and 16x8. Scales are sane if the copy computes about what the model does."""

import numpy as np
import pytest

from kbench.model.rewrites import precision, sharing
from support.float_layers import STRIDES, VALID, Net, assert_close, rewritten, types

SHAPE = (1, 4, 4, 4)
POOL = {**STRIDES, "filter_width": 2, "filter_height": 2, "padding": VALID}


def plain(kind, *more, shape=None, **options):
    """`more` are further inputs: integers as a list, or "x" for another float tensor."""

    def build(net, x):
        others = (net.conv(x, 4) if each == "x" else net.ints(*each) for each in more)
        return net.layer(kind, [x, *others], shape, **options)

    return build


def with_constant(kind, *shape):
    return lambda net, x: net.layer(kind, [x, net.weights(*shape)])


def scalar(net, value):
    return net.constant(np.array(value, np.int32))


def split(kind):
    def build(net, x):
        halves = [net.tensor((1, 2, 4, 4), "float32") for _ in range(2)]
        inputs = [scalar(net, 1), x] if kind == "SPLIT" else [x, net.ints(2, 2), scalar(net, 1)]
        net.add(kind, inputs, halves, num_splits=2)
        return net.layer("ADD", halves)

    return build


def lstm(net, x):
    x = net.layer("RESHAPE", [x, net.ints(1, 16, 4)], (1, 16, 4))
    inputs = [x, *(net.weights(4, 4) for _ in range(8)), *[None] * 3]
    inputs += [*(net.weights(4) for _ in range(4)), None, None]
    inputs += [*(net.variable((1, 4), "float32") for _ in range(2)), *[None] * 4]
    return net.layer("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, fused_activation_function=4)


def svdf(net, x):
    x = net.layer("RESHAPE", [x, net.ints(1, 64)], (1, 64))
    inputs = [x, net.weights(8, 64), net.weights(8, 3), net.weights(8)]
    return net.layer("SVDF", [*inputs, net.variable((1, 24), "float32")], (1, 8), rank=1)


def transposed(net, x):
    inputs = [net.ints(1, 5, 5, 4), net.weights(4, 2, 2, 4), x, net.weights(4)]
    return net.layer("TRANSPOSE_CONV", inputs, (1, 5, 5, 4), padding=VALID, **STRIDES)


PADS = [[0, 0], [1, 1], [0, 0], [0, 0]]
NONE = [[0, 0], [0, 0]]
UNARY = "ABS ELU HARD_SWISH L2_NORMALIZATION LOGISTIC NEG RELU RELU6 SIN SQUARE TANH"
BINARY = "ADD MAXIMUM MINIMUM MUL SQUARED_DIFFERENCE SUB"
LAYERS = {
    **{kind: plain(kind) for kind in UNARY.split()},
    **{kind: plain(kind, "x") for kind in BINARY.split()},
    **{f"{kind} of a constant": with_constant(kind, 4) for kind in BINARY.split()},
    **{k: plain(k, shape=(1, 3, 3, 4), **POOL) for k in ("AVERAGE_POOL_2D", "MAX_POOL_2D")},
    **{
        kind: plain(kind, [1], shape=(1, 4, 4), keep_dims=False)
        for kind in ("MEAN", "REDUCE_MAX", "REDUCE_MIN", "SUM")
    },
    **{
        kind: plain(kind, [8, 8], shape=(1, 8, 8, 4), align_corners=False)
        for kind in ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
    },
    **{kind: split(kind) for kind in ("SPLIT", "SPLIT_V")},
    "BATCH_MATMUL": plain("BATCH_MATMUL", "x", adj_x=False),
    "BATCH_TO_SPACE_ND": lambda net, x: net.layer(
        "BATCH_TO_SPACE_ND",
        [LAYERS["SPACE_TO_BATCH_ND"](net, x), net.ints(2, 2), net.ints(*NONE)],
        SHAPE,
    ),
    "BROADCAST_TO": plain("BROADCAST_TO", [2, 4, 4, 4], shape=(2, 4, 4, 4)),
    "CONCATENATION": lambda net, x: net.layer(
        "CONCATENATION",
        [net.layer("TANH", [x]), net.layer("LOGISTIC", [x]), net.constant(np.zeros(SHAPE, "f"))],
        (1, 4, 4, 12),
        axis=3,
    ),
    "CONV_2D": lambda net, x: net.conv(x, 6, size=3),
    "DEPTHWISE_CONV_2D": lambda net, x: net.depthwise(x, multiplier=2),
    "DEPTH_TO_SPACE": plain("DEPTH_TO_SPACE", shape=(1, 8, 8, 1), block_size=2),
    "EXPAND_DIMS": plain("EXPAND_DIMS", [0], shape=(1, *SHAPE)),
    "FULLY_CONNECTED": lambda net, x: net.dense(x, 5),
    "GATHER": plain("GATHER", [2, 0], shape=(1, 2, 4, 4), axis=1),
    "GATHER_ND": plain("GATHER_ND", [[0, 1]], shape=(1, 4, 4)),
    "LEAKY_RELU": plain("LEAKY_RELU", alpha=0.2),
    "MIRROR_PAD": plain("MIRROR_PAD", PADS, shape=(1, 6, 4, 4), mode=0),
    "PACK": plain("PACK", "x", shape=(2, *SHAPE), values_count=2, axis=0),
    "PAD": plain("PAD", PADS, shape=(1, 6, 4, 4)),
    "PADV2": lambda net, x: net.layer("PADV2", [x, net.ints(*PADS), net.weights(1)], (1, 6, 4, 4)),
    "PRELU": with_constant("PRELU", 1, 1, 4),
    "RESHAPE": plain("RESHAPE", [1, 64], shape=(1, 64)),
    "REVERSE_V2": plain("REVERSE_V2", [1]),
    "SLICE": plain("SLICE", [0, 1, 0, 0], [1, 2, 4, 4], shape=(1, 2, 4, 4)),
    "SOFTMAX": plain("SOFTMAX", beta=1.0),
    "LOG_SOFTMAX": plain("LOG_SOFTMAX"),
    "SPACE_TO_BATCH_ND": plain("SPACE_TO_BATCH_ND", [2, 2], NONE, shape=(4, 2, 2, 4)),
    "SPACE_TO_DEPTH": plain("SPACE_TO_DEPTH", shape=(1, 2, 2, 16), block_size=2),
    "SQUEEZE": plain("SQUEEZE", shape=(4, 4, 4), squeeze_dims=[0]),
    "STRIDED_SLICE": plain(
        "STRIDED_SLICE", [0] * 4, [1, 2, 4, 4], [1] * 4, shape=(1, 2, 4, 4), begin_mask=0
    ),
    "SVDF": svdf,
    "TRANSPOSE": plain("TRANSPOSE", [0, 2, 1, 3]),
    "TRANSPOSE_CONV": transposed,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": lstm,
    "UNPACK": plain("UNPACK", shape=(4, 4, 4), num=1, axis=0),
}


def test_every_type_that_is_converted_is_tried():
    elsewhere = {*sharing.VARIABLE_ACCESS, "ARG_MAX", "ARG_MIN"}
    assert precision.KERNELS["int8"] - elsewhere <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_computes_about_the_same_in_integers(layer):
    net = Net(*SHAPE)
    model = net.model(LAYERS[layer](net, net.conv(net.x, 4)))
    found = rewritten(model)
    for name, dtype in (("int8", "int8"), ("16x8", "int16")):
        copy = found[name][1]
        assert_close(copy, model)
        last = [op for op in copy.main.operators if op.type == types(model)[-1]][-1]
        assert last.outputs[0].dtype == (
            dtype if last.type in precision.KERNELS[dtype] else "float32"
        )


@pytest.mark.parametrize("kind", ["ARG_MAX", "ARG_MIN"])
def test_an_index_stays_an_index(kind):
    net = Net(1, 4)
    inputs = [net.dense(net.x, 3), net.ints(1)]
    model = net.model(net.layer(kind, inputs, (1,), dtype="int32", output_type=2))
    copy = rewritten(model)["int8"][1]
    assert types(copy) == ["QUANTIZE", "FULLY_CONNECTED", kind]
    assert_close(copy, model, 0)


def test_the_words_name_the_costliest_layers_and_the_file_is_always_the_same():
    net = Net(1, 8)
    model = net.model(net.dense(net.dense(net.x, 4, "stem"), 40, "head"))
    change, copy = rewritten(model)["int8"]
    assert change == "Quantise the float layers to int8: head and stem"
    assert types(copy) == ["QUANTIZE", "FULLY_CONNECTED", "FULLY_CONNECTED", "DEQUANTIZE"]
    assert copy.data == rewritten(model)["int8"][1].data
    assert set(rewritten(copy)) == {"integer-io"}


def test_floats_that_are_only_moved_are_left_alone():
    net = Net(*SHAPE)
    assert not rewritten(net.model(LAYERS["RESHAPE"](net, net.x)), 16)
