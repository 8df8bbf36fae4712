"""Channels, conversions, pads and state."""

from dataclasses import replace

import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.reader import read_model
from kbench.model.rewrites.editing import written
from kbench.model.rewrites.round_trips import conversion
from kbench.model.writer import GraphBuilder
from support.float_layers import Net, assert_close, interpreted, rewritten, types


def streaming(channels=6):
    """A convolution over the last three frames of another's output."""
    net = Net(1, 1, 1, 4)
    net.add("CALL_ONCE", [], [], init_subgraph_index=1)
    handle, shape = net.handle(), (1, 2, 1, channels)
    parts = [net.layer("READ_VARIABLE", [handle], shape), net.conv(net.x, channels, "stem")]
    frames = net.layer("CONCATENATION", parts, (1, 3, 1, channels), axis=1)
    bounds = net.ints(0, 1, 0, 0), net.ints(1, 3, 1, channels), net.ints(1, 1, 1, 1)
    kept = net.layer("STRIDED_SLICE", [frames, *bounds], shape, begin_mask=0)
    net.add("ASSIGN_VARIABLE", [handle, kept], [])
    start = GraphBuilder()
    handle = start.tensor((), "resource")
    start.add("VAR_HANDLE", [], [handle], container="", shared_name="s")
    start.add("ASSIGN_VARIABLE", [handle, start.constant(np.zeros(shape, np.float32))], [])
    output = net.conv(net.depthwise(frames, "window"), 3, "head")
    return net.model(output, others=[start.finish([])])


def widths(model):
    return [op.outputs[0].shape[-1] for op in model.main.operators if op.macs]


@pytest.mark.parametrize(("name", "dtype"), [("int8", "int8"), ("16x8", "int16")])
def test_state_is_quantised_with_its_first_value(name, dtype):
    model = streaming()
    copy = rewritten(model)[name][1]
    stored = [op.inputs[1].dtype for _, op in copy.operators() if op.type == "ASSIGN_VARIABLE"]
    assert stored == [dtype, dtype]
    assert types(copy).count("QUANTIZE") == types(copy).count("DEQUANTIZE") == 1
    assert_close(copy, model)


def test_channels_are_rounded_through_state_and_by_the_width_of_an_element():
    model = streaming(10)
    found = rewritten(model, 16)
    change, up = found["channels-up"]
    assert change == "Round channels up to whole vectors (10 to 12) in window and stem"
    assert (widths(up), widths(found["channels-down"][1])) == ([12, 12, 3], [8, 8, 3])
    narrow = rewritten(found["int8"][1], 16)
    assert widths(narrow["channels-up"][1]) == [16, 16, 3]
    assert "channels-down" not in narrow  # it would leave none
    for copy in (up, found["channels-down"][1], narrow["channels-up"][1]):
        assert interpreted(copy).shape == interpreted(model).shape
    assert not any("channels" in name for name in (*rewritten(up, 16), *rewritten(model, 1)))


def test_channels_follow_a_residual_a_multiplier_and_a_flatten():
    net = Net(1, 2, 2, 3)
    stem = net.conv(net.x, 6)
    scaled = net.layer("MUL", [net.conv(stem, 6), net.weights(6)])
    wide = net.depthwise(net.layer("ADD", [stem, scaled]), multiplier=2)
    flat = net.layer("RESHAPE", [wide, net.ints(1, 48)], (1, 48))
    copy = rewritten(net.model(net.dense(flat, 5)), 16)["channels-up"][1]
    assert widths(copy) == [8, 8, 16, 5]
    assert copy.main.operators[-1].inputs[1].shape == (5, 64)
    assert interpreted(copy).shape == (1, 5)


def test_channels_that_mean_something_are_kept():
    net = Net(1, 4)
    classes = net.layer("SOFTMAX", [net.dense(net.x, 6)], beta=1.0)
    assert "channels-up" not in rewritten(net.model(net.dense(classes, 3)), 16)


@pytest.mark.parametrize(
    ("rows", "stride", "is_absorbed"),
    [((1, 1), 1, True), ((0, 1), 2, True), ((2, 0), 1, False), ((2, 2), 1, False)],
)
def test_a_pad_goes_if_same_padding_does_its_work(rows, stride, is_absorbed):
    net, side = Net(1, 4, 4, 2), 4 + sum(rows)
    padded = net.layer("PAD", [net.x, net.ints((0, 0), rows, rows, (0, 0))], (1, side, side, 2))
    model = net.model(net.conv(padded, 4, "stem", size=3, stride=stride))
    found = rewritten(model)
    assert ("pads" in found) == is_absorbed
    if is_absorbed:
        change, copy = found["pads"]
        assert change == "Use 'same' padding in place of the PAD before stem"
        assert types(copy) == ["CONV_2D"]
        assert_close(copy, model, 1e-6)


def with_operators(model, edit):
    """The int8 copy, with what `edit` puts between its two layers."""

    main = rewritten(model)["int8"][1].main
    entry, first, second, last = main.operators
    between = edit(first.outputs[0])
    second = replace(second, inputs=(between[-1].outputs[0], *second.inputs[1:]))
    edited = replace(main, operators=(entry, first, *between, second, last))
    return read_model(written([edited]), "edited")


@pytest.mark.parametrize("through", ["float", "another scale"])
def test_conversions_between_layers_are_absorbed(through):

    def detour(x):
        if through == "another scale":
            other = Quantization((x.quantization.scales[0] * 1.01,), (3,))
            return [conversion(x, replace(x, quantization=other, name="other"))]
        real = replace(x, dtype="float32", quantization=None, name="real")
        moved = replace(real, name="Identity")
        move = replace(conversion(real, moved), type="RESHAPE", options={"new_shape": x.shape})
        return [conversion(x, real), move, conversion(moved, replace(x, name="back"))]

    net = Net(1, 8)
    model = with_operators(net.model(net.dense(net.dense(net.x, 8, "stem"), 8)), detour)
    change, copy = rewritten(model)["conversions"]
    assert change.endswith("after stem")
    assert not {"QUANTIZE", "DEQUANTIZE"} & set(types(copy)[1:-1])
    assert_close(copy, model, 0.03)
    assert "conversions" not in rewritten(copy)


def test_the_caller_can_absorb_the_outer_conversions():
    net = Net(1, 8)
    change, copy = rewritten(rewritten(net.model(net.dense(net.x, 4)))["int8"][1])["integer-io"]
    assert change.startswith("Make the model's inputs and outputs int8")
    assert types(copy) == ["FULLY_CONNECTED"]
    assert interpreted(copy).shape == (1, 4)


def test_a_model_that_is_only_a_conversion_is_left_alone():
    net = Net(4)
    output = net.tensor((4,), "int8", Quantization((0.1,), (0,)))
    net.add("QUANTIZE", [net.x], [output])
    assert not rewritten(net.model(output), 16)


def test_lyra_keeps_no_float_but_at_its_ends(shared):
    model = read_model((shared / "models/lyra_soundstream_encoder.tflite").read_bytes(), "lyra")
    found = rewritten(model, 16)
    assert list(found) == ["int8", "16x8", "conversions", "integer-io"]
    floats = [
        t for graph in found["int8"][1].subgraphs for t in graph.tensors if t.dtype == "float32"
    ]
    assert len(floats) == 2
    assert_close(found["conversions"][1], model, 0.05)


@pytest.mark.slow
def test_a_quantised_streaming_model_matches_on_the_vector_kernels():
    copy = rewritten(streaming(16))["int8"][1]
    result = kbench.run(copy.data, target="coralnpu", kernels="rvv")
    assert (result.outputs, result.fallbacks) == ("match", ())
