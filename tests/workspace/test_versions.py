"""One scenario on each version of Bazel. The other tests use only the default one."""

import shutil

import pytest

import kbench
from kbench.builder.elf import Elf
from kbench.tools.catalog import PACKAGES
from support.bazel import (
    VERSIONS,
    Bazel,
    assert_agrees,
    write_files,
    write_workspace,
)
from support.knob import knob_kernel, set_turns

_UPSTREAM_CALL = """load("@kbench//:defs.bzl", "kelvin_benchmark_simulator")
kelvin_benchmark_simulator("net", "dense.tflite", 2, runner = "cyclesim", kernels = "own/mine")
"""


@pytest.fixture(params=VERSIONS)
def any_bazel(request, tool, tmp_path):
    if request.param == PACKAGES["bazel"].default_version:
        yield request.getfixturevalue("bazel")
    else:
        started = Bazel(tool("bazel", request.param), tmp_path / "bazel")
        started.empty_workspace()
        yield started
        started.shut_down()


@pytest.mark.slow
def test_the_loader_the_macros_and_a_build_folder(any_bazel, dense, assert_tidy):
    bazel, top = any_bazel, any_bazel.workspace
    write_workspace(top, dense)
    image = kbench.build(dense, output=top / "folder")
    assert_tidy(top)
    header = set_turns("inc/knob.h", 1000)
    knob_kernel(dense, f'#include "{header}"', top / "own/mine")
    write_files(top, {"own/BUILD": _UPSTREAM_CALL})
    shutil.copy(dense, top / "own")

    # With no HOME, the compiler finds its cache only through the folder's own environment.
    bazel("test", "//...")
    assert_agrees(bazel.result("dense_iss"), kbench.run(image.folder))
    [code] = image.manifest.target.memory
    assert Elf(top / "bazel-bin/folder/benchmark.elf").flat_image(code) == image.bin.read_bytes()
    before = bazel.result("own/net_iss")
    total = f"INFO |Total Cycles: : {sum(before['iterations']):#018x}"
    assert total in bazel.outputs("own/net_iss")["console.log"]

    set_turns(header, 50_000)  # which no rule declares
    bazel("test", "//own:net")
    assert bazel.result("own/net_iss")["cycles"] > before["cycles"] + 49_000
