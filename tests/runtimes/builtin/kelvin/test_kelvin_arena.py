"""Kelvin's kernels take at most 1.25 times the reference kernels' arena, plus 8 KiB."""

import pytest

from kbench.model.reader import read_model
from kbench.model.writer import write_model
from kbench.runtimes.builtin.arena import plan_arena
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.selection import select_set
from kbench.target.loader import load_target
from support import ROOT
from support.weighted_cases import SAME, Cases

SHARED = ROOT.parent / "shared"
MODELS = sorted(
    path
    for folder in ("models", "field")
    for path in (SHARED / folder).rglob("*.tflite")
    if path.parent.name != "refused"
)


def assert_within_limit(data):
    reference = prepare(read_model(data, "model"))
    fast, _ = select_set(reference, "kelvin", load_target("kelvin-timed"))
    assert plan_arena(fast).size <= 1.25 * plan_arena(reference).size + 8192


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_real_models(path):
    assert_within_limit(path.read_bytes())


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("kind", ["CONV_2D", "DEPTHWISE_CONV_2D"])
@pytest.mark.parametrize("shape", [(1, 90, 90, 20), (1, 1, 4000, 20), (40, 9, 9, 20)])
def test_one_large_layer(dtype, kind, shape):
    cases = Cases()
    data, is_conv = cases.input(shape, dtype), kind == "CONV_2D"
    weights = cases.weights(data, (2 if is_conv else 1, 5, 5, 20), 25, axis=0 if is_conv else 3)
    output = cases.output((*shape[:3], 2 if is_conv else 20), dtype)
    options = {"padding": SAME, "stride_h": 1, "stride_w": 1}
    options |= {} if is_conv else {"depth_multiplier": 1}
    cases.graph.add(kind, [data, weights], [output], **options)
    assert_within_limit(write_model(cases.subgraphs()))
