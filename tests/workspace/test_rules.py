"""kbench_benchmark in a workspace of the user's."""

import shutil

import pytest

from kbench.base import resources
from support.bazel import BUILD_FAILED, MACROS, MODULE, TESTS_FAILED, take_in_rules


@pytest.mark.slow
def test_wrong_outputs_fail_the_test_and_leave_the_result(bazel, dense):
    # The kernels are compiled to read their int8 data as unsigned.
    call = """kbench_benchmark(
        name = "wrong", model = "dense.tflite", target = "board.toml", profile = True,
        cflags = "-U__INT8_TYPE__ '-D__INT8_TYPE__=unsigned char' -w -Wno-c++11-narrowing")"""
    files = {
        "MODULE.bazel": MODULE,
        "BUILD": MACROS + call,
        "board.toml": (resources.TARGETS / "iss.toml").read_text(),
    }
    env = take_in_rules(bazel, files)
    shutil.copy(dense, bazel.workspace)
    bazel("test", "//:wrong", status=TESTS_FAILED, env=env)
    result = bazel.result("wrong_iss")
    assert (result["outputs"], result["target"]) == ("mismatch", "board")
    assert bazel.outputs("wrong_iss").keys() >= {"console.log", "profile.csv"}


@pytest.mark.slow
def test_the_example_builds(bazel):
    shutil.copytree(resources.BAZEL / "example", bazel.workspace, dirs_exist_ok=True)
    (bazel.workspace / ".bazelrc").unlink()  # it would hide bazel-testlogs
    env = take_in_rules(bazel, {})
    bazel("test", "//:anomaly", "//:anomaly_kelvin_elf.bin", env=env)
    assert "random weights" in bazel.result("anomaly_iss")["model"]["description"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('target = "kelvn"', "there is no target kelvn; give"),
        ('iterations = "many"', "iterations is many; give"),
        ('tflm = "@kbench//models:kws"', "has no static library; give"),
    ],
)
@pytest.mark.slow
def test_a_mistaken_call_names_its_cause(bazel, arguments, cause):
    call = f'kbench_benchmark(name = "net", model = "@kbench//models:ad", {arguments})'
    files = {"MODULE.bazel": MODULE, "BUILD": MACROS + call}
    env = take_in_rules(bazel, files)
    assert cause in bazel("build", "//:net_elf", status=BUILD_FAILED, env=env).stderr


@pytest.mark.slow
def test_the_rules_pass_buildifier(assert_tidy):
    assert_tidy(resources.BAZEL)
