"""The workspace that `kbench bazel` writes."""

import shutil
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from support import assert_refused, cli
from support.bazel import assert_agrees, write_files, write_workspace
from support.knob import knob_kernel

HOSTILE = '-x") + fail("\\ $(id) é\n#'


@pytest.mark.slow
def test_a_rendered_workspace_counts_as_kbench_run_does(bazel, dense):
    write_workspace(bazel.workspace, dense, "--profile")
    # An action must not heed this, since Bazel would not know when it changed.
    write_files(bazel.workspace, {"kbench.toml": 'opt = "0"\n'})
    bazel("test", "//...")
    result, outputs = bazel.result("dense_iss"), bazel.outputs("dense_iss")
    assert_agrees(result, kbench.run(dense, profile=True))

    rows = outputs["profile.csv"].splitlines()
    assert len(rows) == 4
    assert "\r\n".join(rows) in outputs[result["log"]]
    assert "INFO |" not in outputs[result["log"]]
    for product in ("dense_elf.elf", "dense_elf.bin"):
        assert (bazel.workspace / "bazel-bin" / product).stat().st_size
    shown = bazel("aquery", "//:dense_elf").stdout
    for define in ("-DITERATIONS=1", "-DPROFILE=1"):
        assert define in shown
        assert define in result["flags"]
    assert "-DBENCHMARK_NAME=dense" in shown


@pytest.mark.slow
def test_hostile_and_clashing_names_stay_text(bazel, dense, tmp_path, assert_tidy):
    names = [HOSTILE, "dense_iss", "Dense"]
    models = [dense, *(shutil.copy(dense, tmp_path / f"{name}.tflite") for name in names)]
    target = shutil.copy(resources.TARGETS / "iss.toml", tmp_path / f"{HOSTILE}.toml")
    write_files(tmp_path, {"kbench.toml": "cflags = '''-DTEXT='\") + fail(\"\\é\t' -w'''"})
    write_workspace(bazel.workspace, *models, "kws", "--target", target)
    assert_tidy(bazel.workspace)
    assert len(bazel("query", "tests(//...)").stdout.split()) == 5
    bazel("test", "//:dense")
    assert '-DTEXT=") + fail("\\é\t' in bazel.result("dense_iss")["flags"]


@pytest.mark.slow
def test_a_workspace_takes_a_stack_and_requires_a_member(bazel, dense, assert_tidy):
    for folder in ("a/mine", "b/mine"):
        knob_kernel(dense, "#define TURNS 9", folder)
    options = {"target": "coralnpu", "kernels": "a/mine,b/mine,rvv", "weights_in": "dtcm,extmem"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    write_workspace(bazel.workspace, dense, *flags, "--require-kernels=a/mine")
    assert_tidy(bazel.workspace)
    by_hand = 'model = "models/dense.tflite", target = "coralnpu", kernels = "kernels/mine,rvv"'
    with (bazel.workspace / "BUILD.bazel").open("a") as build:
        build.write(f'kbench_benchmark(name = "text", {by_hand}, require_kernels = "rvv")\n')
    bazel("test", "//...")
    assert bazel.result("dense_iss")["cycles"] == kbench.run(dense, **options).cycles
    assert bazel.result("text_iss")["kernels"] == "mine/,rvv"

    write_workspace(bazel.workspace, dense, *flags, "--require-kernels=b/mine")
    assert "no operator ran on" in bazel("test", "//...", "--test_output=errors", status=3).stdout


@pytest.mark.slow
def test_a_workspace_takes_every_option(bazel, dense, assert_tidy):
    knob_kernel(dense, "#define TURNS 9", "my kernels")
    Path("my input.bin").write_bytes(bytes(range(16)))
    Path("kbench.toml").write_text('target = "coralnpu"\nclock = "500Hz"')
    options = {"isa": "rv32im", "only": "1-2", "repeat": 2, "input": "my input.bin"}
    options |= {"kernels": "my kernels", "require_kernels": "my kernels", "timing": "latency.alu=2"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    write_workspace(bazel.workspace, dense, "--profile", "--explain", "--label=a=b", *flags)
    assert_tidy(bazel.workspace)
    bazel("test", "//...")
    found, expected = bazel.result("dense_iss"), kbench.run(dense, profile=True, **options)
    assert_agrees(found, expected)
    assert (found["isa"], found["timing"], found["clock_hz"]) == (
        expected.isa,
        expected.timing,
        500,
    )
    assert found["input"]["sha256"] == expected.input.sha256
    assert found["provenance"]["labels"] == {"a": "b"} and found["ops"][0]["explanation"]

    write_workspace(bazel.workspace, dense, "--max-cycles=10")
    assert "over budget" in bazel("test", "//...", "--test_output=errors", status=3).stdout


@pytest.mark.slow
def test_a_workspace_replaces_only_what_kbench_wrote(dense, tmp_path):
    write_files(tmp_path / "theirs", {"BUILD.bazel": "# mine"})
    assert_refused(cli("bazel", dense, "-o", "theirs"), 2, "BUILD.bazel is not from kbench")
    assert (tmp_path / "theirs/BUILD.bazel").read_text() == "# mine"

    write_workspace("ours", dense)
    write_workspace("ours", "kws")
    assert not (tmp_path / "ours/models/dense.tflite").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.tflite"], "no model absent.tflite"),
        ([__file__], "test_generated_workspace"),
        (["kws", "--iterations=0"], "--iterations is 0"),
        (["kws", "--target=kelvn"], "no target kelvn"),
        ([], "MODEL"),
    ],
)
def test_bad_input_leaves_no_workspace(tmp_path, arguments, cause):
    assert_refused(cli("bazel", *arguments, "-o", "out"), 2, cause)
    assert not (tmp_path / "out").exists()
