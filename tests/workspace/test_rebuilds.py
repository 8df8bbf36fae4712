"""Bazel measures again after an edit, and only then."""

import shutil

import pytest

import kbench
from support import ROOT, dense_graph, save_model
from support.bazel import MACROS, MODULE, take_in_rules, write_workspace
from support.custom_hardware import multiplier_project, set_latency
from support.knob import knob_kernel, set_turns


@pytest.mark.slow
def test_only_a_changed_model_or_a_changed_kbench_rebuilds(bazel, dense, tmp_path):
    for name in ("bazel", "firmware", "harness", "models", "sim", "targets", "templates"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    env = {"PYTHONPATH": str(tmp_path / "copy/harness")}
    write_workspace(bazel.workspace, dense, "--profile")
    bazel("test", "//:dense", env=env)
    assert "(cached) PASSED" in bazel("test", "//:dense", env=env).stdout

    save_model([dense_graph(layers=3)], bazel.workspace / "models/dense.tflite")
    bazel("test", "//:dense", env=env)
    assert len(bazel.result("dense_iss")["ops"]) == 4

    with (tmp_path / "copy/harness/kbench/version.py").open("a") as version:
        version.write('__version__ = "99.0"\n')
    bazel("test", "//:dense", env=env)
    assert bazel.result("dense_iss")["tools"]["kbench"] == "99.0"
    manifest = bazel.workspace / "bazel-bin/dense_elf.build/manifest.json"
    assert '"99.0"' in manifest.read_text()


_KNOB_CALLS = {
    "labels": ('kernels = glob(["mine/*"]), require_kernels = True', "#define TURNS 1000"),
    "absolute": ('kernels = "{here}/mine"', "#define TURNS 1000"),
    "header": ('kernels = "mine", cflags = "-I{here}/inc"', '#include "knob.h"'),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", _KNOB_CALLS)
def test_an_edit_to_a_kernel_or_its_header_is_measured(bazel, dense, tmp_path, way):
    keywords, prelude = _KNOB_CALLS[way]
    home = tmp_path if way == "absolute" else bazel.workspace
    kernel, header = knob_kernel(dense, prelude, home / "mine"), set_turns("inc/knob.h", 1000)
    call = f'kbench_benchmark(name = "b", model = "m.tflite", {keywords.format(here=tmp_path)})'
    env = take_in_rules(bazel, {"MODULE.bazel": MODULE, "BUILD.bazel": MACROS + call})
    shutil.copy(dense, bazel.workspace / "m.tflite")
    counts = []
    for old, new in ((0, 0), (1000, 50_000), (50_000, 99_000)):
        kernel.write_text(kernel.read_text().replace(f"TURNS {old}", f"TURNS {new}"))
        set_turns(header, new or 1000)
        bazel("test", "//:b", env=env)
        counts.append(bazel.result("b_iss")["cycles"])
    assert counts[1] - counts[0] >= 49_000 <= counts[2] - counts[1]
    assert "(cached) PASSED" in bazel("test", "//:b", env=env).stdout
    assert bazel.result("b_iss")["kernels"] == "mine/"


@pytest.mark.slow
def test_a_build_folder_sees_its_own_sources_and_an_outside_header(bazel, dense):
    header = set_turns("inc/knob.h", 1000)
    knob_kernel(dense, f'#include "{header}"')
    kbench.build(dense, kernels="mine", output=bazel.workspace)
    source = bazel.workspace / "benchmark.cc"
    source.write_text(source.read_text().replace('"warm-up"', '"by-hand"'))
    images = []
    for turns in (1000, 2000):
        set_turns(header, turns)
        bazel("build", ":benchmark")
        images.append((bazel.workspace / "bazel-bin/benchmark.elf").read_bytes())
    assert images[0] != images[1]
    assert b"by-hand" in images[0]


@pytest.mark.slow
def test_an_edit_to_a_model_of_custom_hardware_is_measured(bazel, dense, tmp_path):
    flags = multiplier_project(tmp_path / "project")
    write_workspace(bazel.workspace, dense, *(f"--{key}={value}" for key, value in flags.items()))
    shutil.rmtree(tmp_path / "project")
    counts = []
    for cycles in (2, 12):
        set_latency(bazel.workspace / "targets/custom", cycles)
        bazel("test", "//:dense")
        counts.append(bazel.result("dense_iss")["cycles"])
    assert counts[0] < counts[1]
