"""What the outputs are checked against, how closely, and what a result keeps of them."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.base.errors import InputError
from kbench.check import oracle
from kbench.check.notes import notes_on
from kbench.check.verdict import Verdict
from kbench.model.graph import Model, Quantization
from kbench.model.reader import read_model
from kbench.model.writer import GraphBuilder
from kbench.reports.summary import facts
from kbench.result.record import Deviation
from kbench.runtimes.catalog import RUNTIMES
from support import assert_refused, cli, dense_graph, rebuild, save_model
from support.mutants import RIGHT, write_kernel

OUT = "int8_t* out = args.layer.output->mutable_data<int8_t>();"
UNIT = Quantization((1 / 64,), (0,))


def wide_layer(tmp_path, width=5000, dequantizes=False):
    """More elements than an image prints by default."""
    graph = GraphBuilder()
    weights = np.random.RandomState(0).randint(-50, 50, (width, 2)).astype(np.int8)
    source, output = graph.input((1, 2), "int8", UNIT), graph.tensor((1, width), "int8", UNIT)
    matrix = graph.constant(weights, Quantization((1 / 128,), (0,)))
    graph.add("FULLY_CONNECTED", [source, matrix, None], [output], fused_activation_function=0)
    if dequantizes:
        source, output = output, graph.tensor((1, width), "float32")
        graph.add("DEQUANTIZE", [source], [output])
    return save_model([graph.finish([output])], tmp_path / "wide.tflite")


@pytest.fixture
def no_interpreter(tmp_path, monkeypatch):
    (tmp_path / "tflite_micro.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")


@pytest.mark.slow
def test_a_model_with_an_offline_plan_is_checked(shared):
    result = kbench.run(shared / "cases/models/offline_plan.tflite", iterations=1)
    assert (result.outputs, result.checked_against) == ("match", ("interpreter",))


@pytest.mark.slow
def test_the_interpreter_gives_every_tensor_of_a_model_with_many(tmp_path):
    graph = GraphBuilder()
    values, one = [graph.input((1,), "float32")], graph.constant(np.ones(1, np.float32))
    for _ in range(1100):
        values.append(graph.tensor((1,), "float32"))
        graph.add("ADD", [values[-2], one], [values[-1]], fused_activation_function=0)
    path = save_model([graph.finish([values[-1]])], tmp_path / "long.tflite")
    model = read_model(path.read_bytes(), "long")
    wanted = [op.outputs[0] for op in model.main.operators]
    found = oracle.tensor_values(model, [bytes(4)], wanted, 0)
    assert b"".join(found) == np.arange(1, 1101, dtype=np.float32).tobytes()


@pytest.mark.slow
def test_without_the_interpreter_kernels_are_held_to_the_reference(dense, tmp_path, no_interpreter):
    right, idle = (
        write_kernel(dense, tmp_path / n, c) for n, c in (("a", RIGHT), ("b", "(void)args;"))
    )
    result = kbench.run(dense, kernels=right, require_kernels=right)
    assert (result.outputs, result.checked_against, result.failures) == (
        "match",
        ("reference",),
        (),
    )
    assert dict(facts(result))["Outputs"] == "match the reference kernels"
    assert "not installed" in " ".join(result.notes)
    result = kbench.run(dense, kernels=idle)
    assert (result.outputs, result.mismatch_index) == ("mismatch", 0)


@pytest.mark.slow
def test_required_kernels_need_checked_outputs(dense, no_interpreter):
    assert_refused(cli("run", dense, "--require-kernels", "reference"), 1, "needs checked outputs")


@pytest.mark.parametrize(
    ("system", "machine", "python", "words"),
    [
        ("linux", "x86_64", (3, 12), "pip install"),
        ("linux", "x86_64", (3, 14), "Python 3.13 and older"),
        ("darwin", "arm64", (3, 12), "Linux x86-64"),
    ],
)
def test_why_the_interpreter_is_missing(monkeypatch, system, machine, python, words):
    with monkeypatch.context() as patch:
        patch.setattr(oracle.sys, "platform", system)
        patch.setattr(oracle.sys, "version_info", python)
        patch.setattr(oracle.platform, "machine", lambda: machine)
        reason = oracle._why(1, "ModuleNotFoundError: No module named 'tflite_micro'")
    assert words in reason


@pytest.mark.slow
def test_a_tolerance_reaches_every_element_and_is_recorded(tmp_path):
    model = wide_layer(tmp_path)
    kernels = write_kernel(model, tmp_path / "k", f"{RIGHT} {OUT} out[7] += 1; out[4999] -= 2;")
    result = kbench.run(model, kernels=kernels, tolerance=2)
    assert (result.outputs, result.tolerance, result.deviation) == (
        "match",
        2,
        Deviation(2, 5000, 2),
    )
    assert (
        "within 2 steps: 2 of 5,000 elements differ, by up to 2" in dict(facts(result))["Outputs"]
    )
    result = kbench.run(model, kernels=kernels, tolerance=1)
    assert result.outputs == "mismatch"
    assert "element 4999" in result.outputs_reason
    # A folder that was built without it cannot show the last elements.
    result = kbench.run(kbench.build(model, kernels=kernels), tolerance=1)
    assert result.outputs == "mismatch"


@pytest.mark.slow
def test_a_dequantized_output_has_steps_too(tmp_path):
    model = wide_layer(tmp_path, 8, dequantizes=True)
    kernels = write_kernel(model, tmp_path / "k", f"{RIGHT} {OUT} out[7] += 1;")
    result = kbench.run(model, kernels=kernels, tolerance=1)
    assert (result.outputs, result.deviation) == ("match", Deviation(1, 8, 1))


@pytest.mark.slow
def test_a_tolerance_does_not_pass_a_layer_that_the_softmax_hides(tmp_path):
    model = save_model([dense_graph(layers=1)], tmp_path / "model.tflite")
    shifted = f"{RIGHT} {OUT} for (int i = 0; i < 16; ++i) out[i] -= out[i] < -120 ? 0 : 5;"
    result = kbench.run(model, kernels=write_kernel(model, tmp_path / "k", shifted), tolerance=1)
    assert (result.outputs, result.mismatch_index, result.deviation.steps) == ("mismatch", 0, 5)
    assert "run alone" in result.outputs_reason


@pytest.mark.slow
def test_outputs_are_kept_shown_and_held_to_a_file(dense):
    image = kbench.build(dense)
    model = read_model(dense.read_bytes(), "dense")
    inputs = [(image.folder / "inputs.bin").read_bytes()]
    [due] = oracle.tensor_values(model, inputs, model.main.outputs, 0)
    values = np.frombuffer(due, np.int8)
    Path("right.bin").write_bytes(due)
    result = kbench.run(image, expect_output="right.bin")
    [output] = result.output_values
    assert (output.crc32, output.values) == (zlib.crc32(due), tuple(values.tolist()))
    assert " ".join(map(str, values[:4])) in dict(facts(result))["Output 0"]
    assert (result.outputs, result.checked_against) == ("match", ("interpreter", "file"))

    np.save("near.npy", values ^ (np.arange(16) == 3))
    done = cli("run", image.folder, "--expect-output", "near.npy", "--json", "-")
    assert_refused(done, 1, "differs from near.npy", "element 3")
    assert json.loads(done.stdout)["deviation"] == {"elements": 1, "compared": 16, "steps": 1}
    assert kbench.run(image, expect_output="near.npy", tolerance=1).failures == ()
    Path("short.bin").write_bytes(due[:-1])
    with pytest.raises(InputError, match="16 raw bytes"):
        kbench.run(image, expect_output="short.bin")


@pytest.mark.slow
def test_a_model_with_state_is_checked_in_every_inference(shared, tmp_path):
    model = shared / "models/wakeword_streaming.tflite"
    image = kbench.build(model)
    plain = kbench.run(image)
    own = kbench.run(model, kernels=write_kernel(model, tmp_path / "k", RIGHT))
    assert (own.outputs, own.output_values) == ("match", plain.output_values)
    last = f"void Op{len(read_model(model.read_bytes(), '').main.operators) - 1}() {{ "
    rebuild(image, "model.cc", last, last + "static int calls; if (calls++ == 2) return; ")
    assert "before the last" in kbench.run(image).outputs_reason


@pytest.mark.parametrize(("kind", "is_noted"), [("SUB", True), ("CONV_2D", False)])
def test_the_note_on_rounding_is_only_for_an_operator_that_rounds_by_version(kind, is_noted):
    graph = GraphBuilder()
    output = graph.tensor((1,), "int8")
    graph.add(kind, [graph.input((1,), "int8")], [output])
    verdict = Verdict("mismatch", "", operator=0, differing=(0,))
    model, rounding = Model("", (graph.finish([output]),), b""), RUNTIMES["tflm"].rounds_by_version
    assert [kind in note for note in notes_on(verdict, model, None, rounding)] == [True] * is_noted
