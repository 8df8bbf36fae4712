"""A refusal says whether it is TFLM or the builtin runtime that cannot run a model."""

import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.reader import read_model
from kbench.model.source import find_model
from kbench.model.tflm_limits import is_in_tflm
from kbench.model.validation import check_runnable
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.builtin.ops import preparers
from kbench.runtimes.builtin.program import prepare


def chain(kinds, dtype="float32", shape=(4,)):
    graph, unit = GraphBuilder(), Quantization((1.0,), (0,))
    value = graph.input(shape, dtype, unit)
    for kind in kinds:
        source, value = value, graph.tensor(shape, dtype, unit)
        graph.add(kind, [source], [value])
    return read_model(write_model([graph.finish([value])]), "net")


def refusal(model):
    with pytest.raises(kbench.InputError) as caught:
        check_runnable(model)
        prepare(model)
    return str(caught.value)


@pytest.mark.parametrize(
    ("kind", "dtype", "words"),
    [
        ("SOFTMAX", "uint8", ["computes in uint8, which TFLM does not run", "int8 quantisation"]),
        ("DEQUANTIZE", "float16", ["float16 tensors, which TFLM does not run", "as float32"]),
        ("ethos-u", "int8", ["Ethos-U", "before Vela"]),
        ("FlexErf", "float32", ["SELECT_TF_OPS"]),
        ("UNIQUE", "float32", ["TFLM itself cannot run net", "UNIQUE (operator 0)", "Replace"]),
    ],
)
def test_what_tflm_cannot_run_does_not_point_to_a_library(kind, dtype, words):
    said = refusal(chain([kind], dtype))
    assert [word for word in words if word not in said] == []
    assert "--tflm-lib" not in said


def test_uint8_is_left_to_the_users_own_kernels():
    model = chain(["SOFTMAX"], "uint8")
    check_runnable(model, has_own_kernels=True)
    assert "uint8" in refusal(model)


def test_what_only_the_builtin_runtime_lacks_points_to_a_library_and_is_grouped():
    said = refusal(chain(["RELU"] * 70, shape=(1,) * 12))
    assert "RELU with a tensor of rank 12 (operators 0, 1, 2 and 67 more)" in said
    assert "--tflm-lib" in said
    assert "Replace" not in said


def test_every_operator_of_the_builtin_runtime_is_known_as_tflms():
    graph = GraphBuilder()
    for kind in preparers():
        graph.add(kind, [], [])
    assert [op.type for op in graph.finish([]).operators if not is_in_tflm(op)] == []


def test_buffers_by_offset(shared):
    said = refusal(find_model(shared / "cases/models/buffers_by_offset.tflite").read())
    assert "stored by offset" in said
