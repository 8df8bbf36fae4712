"""int4 weights, TFLM_DECODE and COMPRESSION_METADATA."""

from dataclasses import replace

import numpy as np
import pytest

import kbench
from kbench.base.errors import InputError
from kbench.model.extraction import extract
from kbench.model.graph import Compression
from kbench.model.reader import read_model
from kbench.model.validation import check_runnable
from kbench.model.writer import write_model
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.starter import new_kernels
from kbench.runtimes.tflm.library import Library
from kbench.runtimes.tflm.resolver import render_tflm
from support import packed_cases as packed
from support import save_model
from support.packed_cases import HUFFMAN, LOOKUP, PRUNED, add_decode, add_layer, by_channel
from support.sequence_cases import add_svdf
from support.weighted_cases import Cases, edited_refusal

# The shape of each operator's weights for 5 input channels, and their channels' axis.
LAYERS = {
    "CONV_2D": ((3, 3, 3, 5), 0),
    "DEPTHWISE_CONV_2D": ((1, 3, 3, 5), 3),
    "FULLY_CONNECTED": ((7, 5), 0),
    "TRANSPOSE_CONV": ((3, 3, 3, 5), 0),
}
TYPES = ["bool", "int8", "int16", "int32", "int64", "float32"]


def add_int4_layers(cases):
    for kind, (shape, axis) in list(LAYERS.items())[:3]:
        for scaled in (None, axis)[: 1 if kind == "FULLY_CONNECTED" else 2]:
            data, weights = (
                cases.input((1, 4, 4, 5), "int8"),
                packed.int4_weights(cases, shape, scaled),
            )
            add_layer(cases, kind, data, weights, cases.biases(data, weights, shape[axis], "int32"))


@pytest.mark.slow
def test_int4_and_compressed_inputs_match_the_oracle(tmp_path):
    cases = Cases(1)
    add_int4_layers(cases)
    for bits in range(1, 8):
        for kind, (shape, axis) in LAYERS.items():
            data = cases.input((1, 4, 4, 5), "int8")
            units = by_channel(shape, axis if bits % 2 else None)
            weights = packed.compressed(cases, "int8", shape, units, bits)
            bias_units = cases.biases(data, weights, shape[axis], "int32").quantization
            bias = packed.compressed(cases, "int32", (shape[axis],), bias_units, bits)
            add_layer(cases, kind, data, weights, bias)
    parts = [packed.compressed(cases, "float32", (2, 3), None, 3), cases.input((2, 3), "float32")]
    cases.graph.add("CONCATENATION", parts, [cases.output((4, 3), "float32")], axis=0)
    cases.run(tmp_path)


@pytest.mark.slow
def test_every_decode_type_matches_the_oracle(tmp_path):
    cases = Cases(2)
    for axis in (None, 0, 2):
        shape = (3, cases.between(4, 9), 7)
        units = by_channel(shape, axis)
        for dtype, bits in [
            *(("int8", n) for n in range(1, 8)),
            *zip(TYPES, range(1, 7), strict=True),
        ]:
            add_decode(
                cases, (packed.looked_up(cases, dtype, shape, units, bits), dtype, shape, units)
            )
        points = [cases.between(-9, 9) for _ in units.scales]
        shifted = by_channel(shape, axis, zero_points=points)
        add_decode(
            cases,
            (packed.pruned(cases, "int8", shape), "int8", shape, shifted),
            *((packed.pruned(cases, dtype, shape), dtype, shape, units) for dtype in TYPES),
        )
        for dtype, entry in (("int8", "uint16"), ("int8", "uint32"), ("int16", "uint32")):
            inputs = packed.huffman_coded(cases, dtype, shape, entry, cases.between(2, 6))
            add_decode(cases, (inputs, dtype, shape, None))
    cases.feed(np.zeros(1, "int8"), None)
    cases.run(tmp_path)


@pytest.mark.slow
def test_a_model_from_googles_compressor_matches_the_oracle(tmp_path):
    from tflite_micro.tensorflow.lite.micro.compression import compress, spec
    from tflite_micro.tensorflow.lite.micro.compression.spec_builder import SpecBuilder

    cases = Cases(3)
    values = cases.random.choice([-90, -7, 3, 100], (8, 40)).astype("int8")
    weights = cases.graph.constant(values, by_channel(values.shape, 0))
    add_layer(cases, "FULLY_CONNECTED", cases.input((2, 40), "int8"), weights, None)
    wish = SpecBuilder().add_tensor(0, weights.index).with_lut(2, spec.PerChannel(0)).build()
    model = tmp_path / "compressed.tflite"
    model.write_bytes(compress(write_model(cases.subgraphs()), wish))
    result = kbench.run(model, profile=True)
    assert [(op.op, op.macs) for op in result.ops] == [("TFLM_DECODE", 0), ("FULLY_CONNECTED", 640)]
    assert result.outputs == "match"


@pytest.mark.slow
def test_vector_kernels_take_int4(tmp_path):
    cases = Cases(4)
    add_int4_layers(cases)
    result = cases.run(tmp_path, kernels="rvv", target="coralnpu")
    assert result.fast_operators == len(result.ops)


@pytest.mark.slow
def test_users_kernels_may_read_int4_and_write_state(tmp_path):
    cases = Cases(5)
    add_int4_layers(cases)
    add_svdf(cases, "int16", batch=1, depth=8, units=4, rank=1, memory=3)
    model = save_model(cases.subgraphs(), tmp_path / "start.tflite")
    for operator in ("FULLY_CONNECTED", "SVDF"):
        new_kernels(operator, model, tmp_path / "own")
    assert cases.run(tmp_path, kernels=tmp_path / "own").fast_operators == 2


@pytest.mark.parametrize(
    ("scheme", "codes", "tables", "settings", "reason"),
    [
        (127, b"\0", b"", 0, "with decode type 127"),
        (LOOKUP, b"\0\0", b"ab", 0, "with codes of 0 bits"),
        (LOOKUP, b"\0", b"ab", 2, "with compressed data that ends too soon"),
        (LOOKUP, b"\0\2", b"ab", 2, "with a code that leads past its table"),
        (PRUNED, b"\7", b"ab", 0, "with compressed data that ends too soon"),
        (HUFFMAN, b"\1", b"\0\x88", 0, "with a code that leads past its table"),
        (HUFFMAN, b"\0", b"\0\0", 0, "with compressed data that ends too soon"),  # an endless code
    ],
)
def test_refuses_codes_that_lead_nowhere(scheme, codes, tables, settings, reason):
    cases = Cases()
    inputs = packed.decode_inputs(cases, scheme, codes, tables, settings, 2)
    add_decode(cases, (inputs, "int8", (8,), None))
    assert edited_refusal(cases.subgraphs()[0], 0, {}) == reason


def compressed_model(kind="FULLY_CONNECTED", **changes):
    cases = Cases()
    weights = packed.compressed(cases, "float32", (8, 8), None, 2)
    cases.graph.add(
        kind, [cases.input((8, 8), "float32"), weights], [cases.output((8, 8), "float32")]
    )
    [graph] = cases.subgraphs()
    graph = replace(graph, tensors=(replace(weights, **changes), *graph.tensors[1:]))
    return read_model(write_model([graph]), "small")


def test_an_operator_alone_keeps_its_compression():
    model = compressed_model()
    alone = read_model(extract(model.main.operators), "alone")
    assert alone.main.operators[0].inputs[1].compression == model.main.tensors[0].compression
    assert model.main.tensors[0].compression.bits == 2


@pytest.mark.parametrize(
    ("kind", "changes", "words"),
    [
        ("ADD", {}, "compressed input 1, which TFLM does not decompress either"),
        ("FULLY_CONNECTED", {"data": bytes(15)}, "has 15 bytes where its shape needs 16"),
        ("FULLY_CONNECTED", {"compression": Compression(2, bytes(4))}, "leads past its table"),
        ("FULLY_CONNECTED", {"compression": Compression(2, b"")}, "truncated or damaged"),
    ],
)
def test_refuses_wrong_compression(kind, changes, words):
    with pytest.raises(InputError, match=words):
        check_runnable(model := compressed_model(kind, **changes))
        prepare(model)


def test_only_a_library_that_decompresses_takes_a_compressed_model():
    model = compressed_model()
    check_runnable(model)
    library = Library((), frozenset({"AddFullyConnected"}), False, "")
    with pytest.raises(InputError, match="rebuild it with USE_TFLM_COMPRESSION=1"):
        render_tflm(model, library, 0)
    sources = render_tflm(model, replace(library, flags=("-DUSE_TFLM_COMPRESSION",)), 0)
    assert b"AddFullyConnected" in sources.files["model.cc"]
