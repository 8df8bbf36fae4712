"""Bad input gets one clear line and exit status 2."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.base import resources
from kbench.measurement.sources import render
from kbench.model.writer import GraphBuilder
from support import assert_refused, cli, dense_graph, plan_of, save_model


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:9], "truncated"),
        (lambda data: b"PK\x03\x04" + bytes(99), "not a TFLite file"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_damaged_model(dense, damage, words):
    dense.write_bytes(damage(dense.read_bytes()))
    assert_refused(cli("run", dense), 2, words)
    assert not Path("kbench-out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere.tflite"], ["nowhere.tflite", "soundstream"]),
        (["."], ["no manifest.json"]),
        (["kws", "--iterations", 0], ["--iterations is 0"]),
        (["kws", "--profile", "--iterations", 0], ["--iterations is 0"]),
        (["kws", "--iterations", "many"], ["--iterations"]),
        (["kws", "--warmup", -1], ["--warmup"]),
        (["kws", "--timeout", 0], ["--timeout"]),
        (["kws", "--target", "nothing"], ["no target nothing", "iss"]),
        (["kws", "--runner", "qemu"], ["spike"]),
        (["kws", "--kernels", "fast"], ["reference"]),
        (["kws", "--arena", 100], ["arena too small", "16,000"]),
        (["kws", "--input", "nowhere.npy"], ["nowhere.npy"]),
        (["kws", "--frobnicate"], ["--frobnicate", "--help"]),
    ],
)
@pytest.mark.slow
def test_bad_usage(arguments, words):
    assert_refused(cli("run", *arguments), 2, *words)


@pytest.mark.parametrize(
    ("save", "words"),
    [
        (lambda f: f.write(bytes(15)), "has 15 bytes, and the model takes 16"),
        (lambda f: np.save(f, np.zeros(15, np.int8)), "shape 15"),
        (lambda f: np.save(f, np.zeros((4, 4), np.int8)), "shape 4x4"),
        (lambda f: np.save(f, np.full(16, np.nan)), "cannot be quantised"),
        (lambda f: np.save(f, np.full(16, 200, np.uint8)), "int8 cannot hold"),
        (lambda f: np.save(f, np.array([print] * 16)), "not a whole numpy file"),
        (lambda f: f.write(b"\x93NUMPY\x01"), "not a whole numpy file"),
    ],
)
def test_bad_input_file(dense, save, words):
    with Path("values").open("wb") as stream:
        save(stream)
    with pytest.raises(kbench.InputError, match=words):
        kbench.build(dense, input="values")


def test_a_shape_unknown_until_run_time(tmp_path):
    graph = GraphBuilder()
    x, y = graph.input((1, -1), "float32", name="audio"), graph.tensor((1, -1), "float32")
    graph.add("RELU", [x], [y])
    model = save_model([graph.finish([y])], tmp_path / "dynamic.tflite")
    assert_refused(cli("build", model), 2, "'audio'", "unknown until run time")


def test_all_unsupported_operators_are_listed_at_once(tmp_path):
    graph = GraphBuilder()
    value = graph.input((4,), "float32")
    for kind in ("SIGN", "RELU", "MyOp", "SIGN"):
        source, value = value, graph.tensor((4,), "float32")
        graph.add(kind, [source], [value])
    graph.add("TANH", [graph.input((4,), "int64")], [graph.tensor((4,), "int64")])
    model = save_model([graph.finish([value])], tmp_path / "odd.tflite")
    words = ("SIGN (operators 0, 3)", "MyOp as a custom operator (operator 2)", "TANH with int64")
    assert_refused(cli("build", model), 2, *words)


@pytest.mark.slow
def test_a_model_too_big_says_by_how_much(dense):
    def build(size):
        text = (resources.TARGETS / "iss.toml").read_text()
        Path("small.toml").write_text(text.replace("0x400_0000", str(size)))
        return cli("build", dense, "--target", "small.toml")

    refused = build(20000)
    assert_refused(refused, 2, "too big", "region ram")
    short = int(re.search(r"is ([\d,]+) bytes short", refused.stderr)[1].replace(",", ""))
    assert_refused(build(20000 + short - 1), 2, "is 1 bytes short")
    assert build(20000 + short).returncode == 0
    assert_refused(cli("build", dense, "--arena", 2**30), 2, "too big", "at least")


def test_a_build_never_replaces_the_users_files(dense):
    Path("model.cc").write_text("mine")
    assert_refused(cli("build", dense, "-o", "."), 2, "model.cc is not from kbench")
    assert Path("model.cc").read_text() == "mine"


def test_limits(tmp_path):
    with Path("huge.tflite").open("wb") as stream:
        stream.truncate(256 * 2**20)
    assert_refused(cli("build", "huge.tflite"), 2, "256 MiB")
    graph = GraphBuilder()
    graph.add("CALL_ONCE", [], [], init_subgraph_index=0)
    assert_refused(
        cli("build", save_model([graph.finish([])], tmp_path / "m.tflite")), 2, "32 deep"
    )


@pytest.mark.slow
def test_damaged_models_render_or_are_refused(tmp_path):
    path = save_model([dense_graph(width=4)], tmp_path / "fuzzed.tflite")
    original, generator, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(300):
        data = bytearray(original)
        for _ in range(generator.randint(1, 3)):
            data[generator.randrange(len(data))] = generator.choice([0, 1, 0x7F, 0xFF])
        path.write_bytes(data)
        try:
            render(plan_of(path, {}))
        except kbench.InputError:
            refused += 1
    assert 50 < refused < 300
