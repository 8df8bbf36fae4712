"""The vector kernels on whole models. operators/ has their property tests."""

import numpy as np
import pytest

import kbench
from kbench.model.graph import Quantization
from kbench.model.source import bundled_models
from kbench.model.writer import GraphBuilder
from support import REAL_MODELS, assert_refused, assert_vectors_match_too, cli
from support.weighted_cases import VALID, Cases

pytestmark = pytest.mark.slow

VECTOR_ISS = {"isa": "rv32im_zve32x", "kernels": "rvv", "profile": True}
# It has no integer operator, so it would only run the reference kernels again, for a long time.
ALL_FLOAT = ("resnet_float",)


# The other bundled models have the layers of published ones.
@pytest.mark.parametrize(
    "name", ["soundstream", "soundstream_decoder", *(m for m in REAL_MODELS if m not in ALL_FLOAT)]
)
def test_every_model_matches_on_both_simulators(shared, name):
    model = name if name in bundled_models() else shared / f"models/{name}.tflite"
    image = kbench.build(model, **VECTOR_ISS)
    on_spike, on_cyclesim = (kbench.run(image, runner=runner) for runner in ("spike", "cyclesim"))
    assert on_spike.outputs == on_cyclesim.outputs == "match"
    assert on_spike.ops == on_cyclesim.ops
    assert all("float32" in fallback.reason for fallback in on_spike.fallbacks)
    assert name != "resnet_int8" or on_spike.cycles < 4_000_000


# tests/promises has both counts of each bundled model.
@pytest.mark.parametrize(("name", "gain"), [("kws_int8", 15), ("micro_speech", 3)])
def test_the_gain_in_modelled_cycles(shared, name, gain):
    model = shared / f"models/{name}.tflite"
    slow, fast = (
        kbench.run(model, target="coralnpu", iterations=1, kernels=k) for k in ("reference", "rvv")
    )
    assert fast.outputs == "match"
    assert slow.cycles > gain * fast.cycles
    assert (slow.vector_share, fast.vector_share > 0.1) == (0, True)


def test_wide_layers_and_long_sums(tmp_path):
    cases = Cases(7)
    for dtype, bias_type in [("int8", "int32"), ("int16", "int64")] * 4:
        channels, depth = cases.between(17, 70), cases.between(60, 150)
        data = cases.input((2, 4, cases.between(3, 12), depth), dtype)
        shape = (2, 2, data.shape[2] - 2)
        options = {"padding": VALID, "stride_h": 1, "stride_w": 1}
        weights = cases.weights(data, (channels, 3, 3, depth), 9 * depth)
        inputs = [data, weights, *cases.bias(data, weights, channels, bias_type)]
        cases.graph.add("CONV_2D", inputs, [cases.output((*shape, channels), dtype)], **options)
        weights = cases.weights(data, (1, 3, 3, depth), 9, axis=3)
        inputs = [data, weights, *cases.bias(data, weights, depth, bias_type)]
        output = cases.output((*shape, depth), dtype)
        cases.graph.add("DEPTHWISE_CONV_2D", inputs, [output], depth_multiplier=1, **options)
    cases.assert_match_oracle(tmp_path)


def test_a_16x8_sum_past_32_bits(tmp_path):
    graph, depth, unit = GraphBuilder(), 2000, Quantization((1.0,), (0,))
    data = graph.input((1, depth), "int16", unit)
    weights = graph.constant(np.full((3, depth), -128, np.int8), unit)
    output = graph.tensor((1, 3), "int16", Quantization((2.0**19,), (0,)))
    graph.add("FULLY_CONNECTED", [data, weights, None], [output], keep_num_dims=False)
    assert_vectors_match_too([graph.finish([output])], tmp_path, [np.full(depth, -32768, np.int16)])


def test_what_fell_back_is_shown_and_can_fail_a_run(shared):
    run = (
        "run",
        "--profile",
        "--target",
        "coralnpu",
        "--kernels",
        "rvv",
        "--require-kernels",
        "rvv",
    )
    done = cli(*run, "--isa", "rv32im_zve32x", shared / "models/hello_world_float.tflite")
    assert done.returncode == 1
    assert "operator 2 (FULLY_CONNECTED) fell back: float32 has no vector kernel" in done.stderr
    assert "fell back: float32 has no vector kernel" in done.stdout
    assert "100% of the operators'" in done.stdout
    done = cli(*run, "soundstream")
    assert done.returncode == 0
    assert max(len(line) for line in done.stdout.splitlines() if not line.startswith("Log")) <= 80
    for words in ("Kernel", " rvv ", " ref", "0 fell back", "Repacked", "as measured"):
        assert words in done.stdout
    assert_refused(cli("run", "ad", "--require-kernels", "rvv"), 1, "add --kernels rvv")


def test_the_measured_share_is_the_one_that_explain_finds():
    result = kbench.run("ad", profile=True, target="coralnpu", kernels="rvv", explain=True)
    vectors = sum(op.explanation.mix["vector"] for op in result.ops)
    instructions = sum(op.explanation.instructions for op in result.ops)
    assert result.vector_share == pytest.approx(vectors / instructions, rel=0.02)


def test_a_longer_vector_takes_fewer_instructions():
    short, long = (
        kbench.run("ad", **VECTOR_ISS | {"isa": f"rv32im_zve32x_zvl{n}b"}) for n in (128, 256)
    )
    assert long.outputs == "match"
    assert long.cycles < 0.6 * short.cycles


def test_bad_usage():
    assert_refused(cli("build", "ad", "--kernels", "rvv"), 2, "needs a vector unit", "--isa")
    assert_refused(cli("build", "ad", "--kernels", "rvv", "--target", "kelvin"), 2, "vector unit")
    assert_refused(cli("build", "ad", "--isa", "rv64gc"), 2, "--isa")
    assert_refused(cli("run", "ad", "--require-kernels", "fast"), 2, "--require-kernels")
