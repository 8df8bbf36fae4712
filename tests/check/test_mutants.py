"""Kernels that are broken in many ways run on each simulator, and none passes."""

import random

import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from support import save_model
from support.mutants import FAULTS, build_mutants, choose

pytestmark = pytest.mark.slow

# Renode takes seconds to start, and the checks are the firmware's, so it gets only two faults.
_ON_RENODE = ("skips one timed call", "writes into a dead place")
_TRESPASSES = {"clobbers its input", "writes into a live tensor", "writes into a dead place"}


def branching_graph():
    """Layer 0's output lives to the end. Layer 1's is wide, and dead once layer 2 has read it."""
    generator, graph = np.random.RandomState(0), GraphBuilder()
    unit = Quantization((1 / 64,), (0,))
    value, outputs = graph.input((1, 16), "int8", unit), []
    for width in (16, 64, 16, 16):
        depth = value.shape[1]
        weights = generator.randint(-127, 128, (width, depth)).astype(np.int8)
        matrix = graph.constant(weights, Quantization((1 / (74 * depth**0.5),), (0,)))
        source, value = value, graph.tensor((1, width), "int8", unit)
        graph.add("FULLY_CONNECTED", [source, matrix, None], [value], fused_activation_function=0)
        outputs.append(value)
    total = graph.tensor((1, 16), "int8", Quantization((1 / 32,), (0,)))
    graph.add("ADD", [outputs[0], value], [total], fused_activation_function=0)
    return graph.finish([total])


@pytest.mark.parametrize(
    ("target", "runner"),
    [
        ("iss", "spike"),
        ("kelvin", "renode"),
        ("coralnpu", "cyclesim"),
        ("kelvin-timed", "cyclesim"),
    ],
)
def test_no_broken_kernel_passes(target, runner, tool, tmp_path):
    if runner == "renode":
        tool("renode")
    model = save_model([branching_graph()], tmp_path / "model.tflite")
    image, generator = build_mutants(model, tmp_path, 4, target=target), random.Random(target)
    assert kbench.run(image, runner=runner).outputs == "match"
    for fault in _ON_RENODE if runner == "renode" else FAULTS:
        at, victim = generator.randrange(16), generator.randrange(4)
        if fault == "writes into a dead place":
            at, victim = 48 + at, 3
        elif fault == "writes into a live tensor":
            victim = generator.randrange(2, 4)
        choose(image, fault, at, victim)
        result = kbench.run(image, runner=runner)
        assert (result.outputs, bool(result.failures)) == ("mismatch", True), (fault, at, victim)
        is_blamed = result.mismatch_index == victim
        if fault in _TRESPASSES:
            assert "outside its own output" in result.outputs_reason and is_blamed, fault
        elif fault == "works only in its first call":
            assert "in a later inference" in result.outputs_reason and is_blamed
        elif fault == "skips one timed call":
            assert "before the last" in result.outputs_reason
