"""The kelvin_benchmark_* macros, called as upstream's are."""

import re
import shutil
import tarfile

import pytest

import kbench
from kbench.builder.image import open_image
from support.bazel import BUILD_FAILED, MODULE, TESTS_FAILED, assert_agrees, take_in_rules


@pytest.mark.slow
def test_an_upstream_call_changes_only_its_load(bazel, dense, tool, tmp_path):
    tool("renode")
    build = """load("@kbench//:defs.bzl", "kelvin_benchmark_simulator")
kelvin_benchmark_simulator(
    name = "speech",
    model = "//:dense.tflite",
    iterations = 2,
    profile = False,
    iss_test_size = "medium",
    hw_test_tags = ["rtl"],
    test_data_input = "input.bin",
    test_data_output = "output.bin",
    arena_size_bytes = 4096,
    benchmark_path = "anything",
)"""
    settings = 'kbench_repository(name = "kbench", core_sim = "//:rtl.sh")\n'
    top = {"WORKSPACE": 'load("//:kbench.bzl", "kbench_repository")\n' + settings}
    files = {
        "BUILD": 'exports_files(["dense.tflite", "rtl.sh"])',
        "rtl.sh": '#!/bin/sh\necho "***ERROR[stand-in] with $# arguments"\n',
        "benchmarks/BUILD": build,
        "benchmarks/input.bin": "0123456789abcdef",
    }
    env = take_in_rules(bazel, top | files)
    shutil.copy(dense, bazel.workspace)

    given = {"input": bazel.workspace / "benchmarks/input.bin", "arena": 4096, "iterations": 2}
    direct = kbench.run(dense, target="kelvin", **given)
    golden = bytes(value % 256 for value in direct.output_values[0].values)
    iss = ("test", "//benchmarks:speech", "--test_tag_filters=iss")

    (bazel.workspace / "benchmarks/output.bin").write_bytes(bytes(len(golden)))
    bazel(*iss, status=TESTS_FAILED, env=env)
    assert "differs from output.bin" in bazel.result("benchmarks/speech_iss")["outputs_reason"]

    (bazel.workspace / "benchmarks/output.bin").write_bytes(golden)
    bazel(*iss, env=env)
    result = bazel.result("benchmarks/speech_iss")
    assert_agrees(result, direct)
    assert result["checked_against"] == ["interpreter", "file"]
    assert (result["runner"], result["arena_size"]) == ("renode", 4096)
    assert result["input"]["source"] == "input.bin"
    assert "kbench: model speech" in bazel.outputs("benchmarks/speech_iss")["console.log"]

    # The stand-in exits with 0, as the real one does after a fault.
    bazel("test", "//...", "--test_tag_filters=systemc", status=TESTS_FAILED, env=env)
    outputs = bazel.outputs("benchmarks/speech_hw")
    assert "[stand-in] with 2 arguments" in outputs["console.log"]
    assert "result.json" not in outputs


@pytest.mark.slow
def test_the_device_macros_give_images_and_flash_archives(bazel, dense):
    build = """load("@kbench//:defs.bzl", "kelvin_benchmark_devices", "kelvin_benchmark_fpga")
kelvin_benchmark_devices(
    "net", "dense.tflite", 2, arena_size_bytes = 4096, benchmark_path = "anything",
    host_images = ["smc.bin"], fpga_host_images = ["nexus/sec.bin"], tags = ["board"])
kelvin_benchmark_fpga("clash", "dense.tflite", 1, True, host_images = ["kelvin.bin"])"""
    hosts = {"smc.bin": "one", "nexus/sec.bin": "two", "kelvin.bin": "three"}
    files = {"MODULE.bazel": MODULE, "BUILD": build}
    env = take_in_rules(bazel, files | hosts)
    shutil.copy(dense, bazel.workspace)
    said = bazel("build", "-k", "//:net", "//:clash_extflash", status=BUILD_FAILED, env=env).stderr
    assert "the archive has kelvin.bin already" in said

    products = bazel.workspace / "bazel-bin"
    for device, added in {"fpga": {"sec.bin": b"two"}, "asic": {}}.items():
        manifest = open_image(products / f"net_{device}_kelvin.build").manifest
        assert (manifest.target.name, manifest.arena_size) == (device, 4096)
        assert manifest.options.mimics_upstream
        assert (products / f"net_{device}_kelvin.elf").stat().st_size
        flat = (products / f"net_{device}_kelvin.bin").read_bytes()
        with tarfile.open(products / f"net_{device}_extflash.tar") as archive:
            members = {member.name: archive.extractfile(member).read() for member in archive}
            assert {(m.mtime, m.uid, m.uname) for m in archive} == {(0, 0, "")}
        assert members == {"kelvin.bin": flat, "smc.bin": b"one", **added}


_REFUSED_CALLS = {
    'simulator("n", None, 1, kelvin_binary_info = {"srcs": ["a.cc"]})': "your own program",
    'devices("n", "m", 1, kelvin_binary_info = {"srcs": ["a.cc"]})': "your own program",
    'fpga("n", "m", 1, test_data = "input.bin")': "give `test_data_input`",
    'asic("n", "m", 1, copts = ["-O3"])': "give `cflags`",
    'simulator("n", "m", 1, "input.bin")': 'profile is "input.bin"',
    'simulator("n", "m", 1, target = "coralnpu")': "this macro builds for kelvin",
    'simulator("n", "m", 1, arena = 1, arena_size_bytes = 2)': "arena_size_bytes and arena differ",
}


@pytest.mark.slow
def test_what_would_change_the_measurement_is_refused(bazel):
    harmless = 'simulator("n", "m", 1, kelvin_binary_info = None, benchmark_path = "b", kernel = 1)'
    files = {"MODULE.bazel": MODULE, "BUILD": ""}
    for number, call in enumerate([harmless, *_REFUSED_CALLS]):
        macro, _, arguments = f"kelvin_benchmark_{call}".partition("(")
        files[f"p{number}/BUILD"] = f'load("@kbench//:defs.bzl", "{macro}")\n{macro}({arguments}'
    done = bazel("query", "-k", "tests(//...)", status=3, env=take_in_rules(bazel, files))
    assert done.stdout.split() == ["//p0:n_iss"]
    assert re.findall(r"the keyword (\w+) is unknown", done.stderr) == ["kernel"]
    assert [cause for cause in _REFUSED_CALLS.values() if cause not in done.stderr] == []
