"""What the tests share."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import ninja
import numpy as np
import pytest

import kbench
from kbench.builder.toolchain import find_toolchain
from kbench.config.options import BUILD
from kbench.config.settings import settle
from kbench.measurement.plan import plan_build
from kbench.model.graph import Model, Quantization
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.builtin.ops import preparers
from kbench.runtimes.builtin.selection import kernel_set
from support import warm_kbench
from support.other_compilers import assert_gcc_accepts_kernels

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests/data/released"

_MODELS = ROOT.parent / "shared/models"
# Without the folder, one name remains so that its test can say why it skips.
REAL_MODELS = sorted(
    str(path.relative_to(_MODELS).with_suffix(""))
    for path in _MODELS.rglob("*.tflite")
    if path.parent.name != "refused"
) or ["kws_int8"]


def missing(reason):
    """Skips at a desk. In CI, where everything is installed, a skip would hide a fault."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def save_model(subgraphs, path):
    path.write_bytes(write_model(subgraphs))
    return path


def assert_matches_oracle(subgraphs, tmp_path, inputs=None, **options):
    """Runs the model on Spike, and gives its result once every operator has matched."""
    if inputs is not None:
        options["input"] = tmp_path / "inputs.npz"
        np.savez(options["input"], *inputs)
    model = save_model(subgraphs, tmp_path / "model.tflite")
    result = kbench.run(model, profile=True, output=tmp_path / "build", **options)
    culprit = "" if result.mismatch_index is None else subgraphs[0].operators[result.mismatch_index]
    assert result.outputs == "match", f"{result.outputs_reason}\n{culprit}"
    assert_gcc_accepts_kernels(tmp_path / "build")
    return result


def errata_of(result):
    return [note for note in result.notes if note.startswith("On the real ")]


def assert_vectors_match_too(subgraphs, tmp_path, inputs, vlens=(128, 256), **given):
    """The same with the reference kernels, and with any vector ones at two vector lengths."""
    result = assert_matches_oracle(subgraphs, tmp_path, inputs, **given)
    covered = [op for op in subgraphs[0].operators if op.type in kernel_set("rvv").operators]
    quantised = [op for op in covered if any(tensor.quantization for tensor in op.outputs)]
    quantised = [op for op in quantised if op.type != "PRELU"]  # which is fast only in floats
    if covered:
        for vlen in vlens:
            # Coral NPU has a scalar float unit, and the other core a vector one too. Each further
            # ISA would compile every kernel again.
            core = {"target": "coralnpu"} if vlen == 128 else {"isa": f"rv32imf_zve32f_zvl{vlen}b"}
            options = {"kernels": "rvv", **core}
            fast = assert_matches_oracle(subgraphs, tmp_path, inputs, **given, **options)
            assert errata_of(fast) == []
            assert fast.fast_operators >= len(quantised) / 2
    return result


def prepare_alone(subgraph):
    [operator] = subgraph.operators
    return preparers()[operator.type](operator, Model("alone", (subgraph,), b""))


def plan_of(model, arguments):
    return plan_build(model, settle(arguments, BUILD))


_commands_seen = set()


def cli(*arguments, env=None, **options):
    """The command line as a user runs it.

    A command's first use has a new Python, so that a fault in its own imports shows. So has any
    use with `env` or options for `subprocess.run`. The rest are forks, which cost far less.
    """
    words = [*map(str, arguments)]
    whole_env = {**os.environ, "COLUMNS": "80", **(env or {})}
    if words[0] in _commands_seen and not (env or options) and warm_kbench.can_serve():
        return warm_kbench.captured(words, whole_env)
    _commands_seen.add(words[0])
    options |= {"capture_output": True, "text": True, "env": whole_env, "timeout": 600}
    return subprocess.run([sys.executable, "-m", "kbench", *words], **options)


def assert_refused(done, status, *words):
    """One line on stderr names the cause, and there is no traceback."""
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    [line] = [line for line in done.stderr.splitlines() if line.startswith("error:")]
    for word in words:
        assert word in line


def assert_holds(loaded, sample):
    """Everything in the sample is there, whatever has been added since."""
    if isinstance(sample, dict):
        for key, value in sample.items():
            assert_holds(loaded[key], value)
    elif isinstance(sample, list):
        for pair in zip(loaded, sample, strict=True):
            assert_holds(*pair)
    else:
        assert loaded == sample


def dense_graph(layers=2, width=16, names=("input", "output")):
    """A chain of int8 FULLY_CONNECTED layers and a final SOFTMAX: small and quick."""
    generator, graph = np.random.RandomState(0), GraphBuilder()
    unit = Quantization((1 / 64,), (0,))
    value = graph.input((1, width), "int8", unit, names[0])
    for _ in range(layers):
        weights = generator.randint(-127, 128, (width, width)).astype(np.int8)
        matrix = graph.constant(weights, Quantization((1 / (74 * width**0.5),), (0,)))
        source, value = value, graph.tensor((1, width), "int8", unit)
        graph.add("FULLY_CONNECTED", [source, matrix, None], [value], fused_activation_function=0)
    output = graph.tensor((1, width), "int8", Quantization((1 / 256,), (-128,)), names[1])
    graph.add("SOFTMAX", [value], [output], beta=1.0)
    return graph.finish([output])


def rebuild(image, name, old, new):
    """Edits a rendered file and builds the folder by hand, which is how faults are injected."""
    path = image.folder / name
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    env = {**os.environ, **find_toolchain(image.manifest.target, image.manifest.options).env}
    program, options = Path(ninja.BIN_DIR, "ninja"), {"cwd": image.folder, "env": env}
    if name not in ("model.cc", "benchmark.cc"):
        subprocess.run([program], **options, check=True)
        return
    # No other file includes these. ninja would also compile each object that came from the cache.
    listed = subprocess.check_output([program, "-t", "commands"], **options, text=True)
    *compiles, link = listed.splitlines()
    [edited] = (line for line in compiles if f" -c {name} " in line)
    subprocess.run(f"{edited} && {link}", shell=True, **options, check=True)


def processes_mentioning(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if str(text).encode() in (line := path.read_bytes()):
                found.append(line.replace(b"\0", b" ").decode())
    return found


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
