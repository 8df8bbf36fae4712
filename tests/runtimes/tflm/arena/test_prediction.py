"""The prediction, held to what tensorflow/tflite-micro 90b983c needed on Spike for RV32IM."""

import csv
import struct
from dataclasses import replace

import numpy as np
import pytest

from kbench.model.graph import Model
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.builtin.ops import preparers
from kbench.runtimes.tflm.arena import builtin_operators, custom_operators
from kbench.runtimes.tflm.arena.prediction import Prediction, predict
from support import ROOT
from support.arena_cases import allocator_cases, tangle, with_plan


def rows(path):
    with path.open() as stream:
        return list(csv.DictReader(stream))


def recorded(name):
    found = rows(ROOT / "tests/data/tflm_arenas" / name)
    return {row["model"]: Prediction(int(row["used"]), int(row["least"])) for row in found}


def predicted(data):
    return predict(read_model(data, "model"))


def assert_close(got, due, name):
    assert got.used == due.used, name
    assert due.least <= got.needed <= due.least + 32, name


def test_the_field_models_need_what_they_did(shared):
    found = rows(shared / "field/tflm-arena.csv")
    assert len(found) > 10
    for row in found:
        due = Prediction(int(row["arena_bytes"]), int(row["arena_size"]) - 1024)
        assert_close(predicted((shared / "field" / row["model"]).read_bytes()), due, row["model"])


def test_the_published_models_need_what_they_did(shared):
    due = recorded("published.csv")
    assert {name: predicted((shared / name).read_bytes()) for name in due} == due
    # These were measured without kbench, and with resource variables in an arena of their own.
    for row in rows(shared / "baselines/tflm-arena.csv"):
        used = due[f"models/{row['model']}"].used
        assert 0 <= used - int(row["arena_bytes"]) < used / 100


def test_models_that_strain_the_allocator_need_what_they_did():
    due = recorded("allocator.csv")
    for name, data in allocator_cases().items():
        assert_close(predicted(data), due[name], name)


def test_every_operator_that_runs_has_its_demands():
    assert preparers().keys() <= {*builtin_operators.KERNELS, *custom_operators.KERNELS}


def alone(kind, **options):
    graph = GraphBuilder()
    data, output = graph.input((4,), "int16"), graph.tensor((4,), "int16")
    graph.add(kind, [data], [output], **options)
    return write_model([graph.finish([output])])


@pytest.mark.parametrize(
    "data",
    [
        alone("MyOwn"),
        alone("CONV_2D"),
        alone("SignalDelay"),
        alone("SignalDelay", delay_length="long"),
        alone("SignalFramer", frame_size=4, frame_step=0),
        with_plan([tangle(0)], [0]),
        with_plan([tangle(0)], [0] * 99),
    ],
    ids=["unknown", "no weights", "no options", "text", "no step", "short plan", "long plan"],
)
def test_what_tflm_cannot_set_up_has_no_figure(data):
    assert predicted(data) is None


def test_a_plan_in_an_empty_buffer_has_no_figure():
    graph = tangle(0)
    data = with_plan([graph], [-1] * len(graph.tensors))
    assert predicted(data) == predicted(write_model([graph]))
    length = struct.pack("<4i", 4 * (3 + len(graph.tensors)), 1, 0, len(graph.tensors))
    assert predicted(data.replace(length, bytes(16))) is None


def test_calls_that_double_at_each_level_are_not_followed_one_by_one():
    def level(callee):
        graph = GraphBuilder()
        data, output = graph.input((256,), "float32"), graph.tensor((256,), "float32")
        inputs = [graph.constant(np.array([True])), data]
        graph.add("IF", inputs, [output], then_subgraph_index=callee, else_subgraph_index=callee)
        return graph.finish([output])

    graphs = [level(callee) for callee in range(1, 33)]
    leaf = replace(level(0), operators=())
    assert predict(Model("deep", (*graphs, leaf), b"")).least > 33 * 2 * 1024
