import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import kbench
from kbench.base import resources
from kbench.builder.elf import Elf
from kbench.builder.image import open_image
from kbench.builder.toolchain import package_file
from support import ROOT, assert_refused, cli, dense_graph, save_model
from support.bazel import VERSIONS, write_files
from support.knob import knob_kernel, set_turns

BUILD_FAILED, TESTS_FAILED = 1, 3
LOADER = 'kbench_repository = use_repo_rule("//:kbench.bzl", "kbench_repository")\n'
_REPOSITORY = 'kbench_repository(name = "kbench")\n'
MACROS = 'load("@kbench//:defs.bzl", "kbench_benchmark", "kbench_tflm")\n'
HOSTILE = '-x") + fail("\\ $(id) é\n#'
# Read now, since the variables are hidden from every test.
REAL_TFLM = {name: os.environ.get(name) for name in ("KBENCH_TFLM_LIB", "KBENCH_TFLM_INCLUDE")}

only_bazel_7 = pytest.mark.parametrize("server", VERSIONS[:1], indirect=True)


@pytest.fixture
def assert_tidy(tool):
    def check(folder):
        command = [tool("buildifier").path, "-mode=check", "-lint=warn", "-r", folder]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return check


def write_workspace(folder, *arguments, **options):
    done = cli("bazel", *arguments, "-o", folder, **options)
    assert done.returncode == 0, done.stderr


def take_in_rules(bazel, files):
    """As a project does, with kbench on PATH. Gives that environment."""
    write_files(bazel.workspace, {"kbench.bzl": cli("bazel", "--print-loader").stdout, **files})
    search_path = bazel.env.get("PATH", os.environ["PATH"])
    return {"PATH": os.pathsep.join([str(Path(sys.executable).parent), search_path])}


def assert_agrees(found, expected):
    assert (found["outputs"], found["measure"]) == ("match", expected.measure)
    assert (found["target"], found["runtime"]) == (expected.target, expected.runtime)
    assert found["model"]["sha256"] == expected.model.sha256
    assert found["iterations"] == pytest.approx(expected.iterations, rel=0.005)
    counts = [op["cycles"] for op in found["ops"]]
    assert counts == pytest.approx([op.cycles for op in expected.ops], rel=0.005)


@pytest.mark.parametrize("profile", [False, True])
@pytest.mark.slow
def test_a_rendered_workspace_counts_as_kbench_run_does(bazel, dense, profile):
    options = {"profile": True} if profile else {"iterations": 2}
    write_workspace(bazel.workspace, dense, "--profile" if profile else "--iterations=2")
    # An action must not heed this, since Bazel would not know when it changed.
    write_files(bazel.workspace, {"kbench.toml": 'opt = "0"\n'})
    bazel("test", "//...")
    result, outputs = bazel.result("dense_iss"), bazel.outputs("dense_iss")
    assert_agrees(result, kbench.run(dense, **options))

    rows = outputs["profile.csv"].splitlines()
    assert len(rows) == 1 + 3 * profile
    assert ("\r\n".join(rows) in outputs[result["log"]]) == profile
    for product in ("dense_elf.elf", "dense_elf.bin"):
        assert (bazel.workspace / "bazel-bin" / product).stat().st_size
    shown = bazel("aquery", "//:dense_elf").stdout
    for define in (f"-DITERATIONS={1 if profile else 2}", f"-DPROFILE={int(profile)}"):
        assert define in shown
        assert define in result["flags"]
    assert "-DBENCHMARK_NAME=dense" in shown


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
    if "7.7.1" in bazel("version").stdout:
        top = {"WORKSPACE": 'load("//:kbench.bzl", "kbench_repository")\n' + settings}
    else:
        top = {"MODULE.bazel": LOADER + settings}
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
    files = {"MODULE.bazel": LOADER + 'kbench_repository(name = "kbench")', "BUILD": build}
    env = take_in_rules(bazel, files | hosts)
    shutil.copy(dense, bazel.workspace)
    said = bazel("build", "-k", "//:net", "//:clash_extflash", status=BUILD_FAILED, env=env).stderr
    assert "the archive has kelvin.bin already" in said

    products = bazel.workspace / "bazel-bin"
    for device, added in {"fpga": {"sec.bin": b"two"}, "asic": {}}.items():
        manifest = open_image(products / f"net_{device}_kelvin.build").manifest
        assert (manifest.target.name, manifest.arena_size) == (device, 4096)
        assert (products / f"net_{device}_kelvin.elf").stat().st_size
        flat = (products / f"net_{device}_kelvin.bin").read_bytes()
        with tarfile.open(products / f"net_{device}_extflash.tar") as archive:
            members = {member.name: archive.extractfile(member).read() for member in archive}
            assert {(m.mtime, m.uid, m.uname) for m in archive} == {(0, 0, "")}
        assert members == {"kelvin.bin": flat, "smc.bin": b"one", **added}


@pytest.mark.slow
def test_wrong_outputs_fail_the_test_and_leave_the_result(bazel, dense):
    # The kernels are compiled to read their int8 data as unsigned.
    call = """kbench_benchmark(
        name = "wrong", model = "dense.tflite", target = "board.toml", profile = True,
        cflags = "-U__INT8_TYPE__ '-D__INT8_TYPE__=unsigned char' -w -Wno-c++11-narrowing")"""
    files = {
        "MODULE.bazel": LOADER + 'kbench_repository(name = "kbench")',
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


@pytest.mark.slow
def test_a_build_folder_compiles_its_own_sources(bazel, dense, assert_tidy):
    image = kbench.build(dense, profile=True, output=bazel.workspace / "inner")
    assert_tidy(image.folder)
    [code] = image.manifest.target.memory
    shutil.copytree(image.folder, bazel.workspace, dirs_exist_ok=True)
    source = bazel.workspace / "benchmark.cc"
    source.write_text(source.read_text().replace('"warm-up"', '"by-hand"'))

    bazel("build", "//...")  # as a workspace of its own, and as a package of another
    products = bazel.workspace / "bazel-bin"
    assert Elf(products / "inner/benchmark.elf").flat_image(code) == image.bin.read_bytes()
    assert b"by-hand" in Elf(products / "benchmark.elf").flat_image(code)


@pytest.mark.skipif(not all(REAL_TFLM.values()), reason=f"{' and '.join(REAL_TFLM)} are not set")
@pytest.mark.slow
def test_a_real_library_counts_as_with_kbench_run(bazel, dense, assert_tidy):
    write_workspace(bazel.workspace, dense, "--profile", env=REAL_TFLM)
    assert_tidy(bazel.workspace)
    library, include = REAL_TFLM.values()
    expected = kbench.run(
        dense, profile=True, tflm_lib=library, tflm_include=include, output=bazel.workspace / "own"
    )
    bazel("test", "//...")
    assert expected.runtime == "tflm"
    assert_agrees(bazel.result("dense_iss"), expected)
    assert (bazel.workspace / "bazel-bin/own/benchmark.elf").is_file()


STAND_IN_TOOLCHAIN = """
def _impl(ctx):
    tools = ["ar", "cpp", "gcc", "ld", "nm", "objdump", "strip"]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx, toolchain_identifier = "zig", compiler = "zig",
        target_system_name = "none", target_cpu = "riscv32", target_libc = "none",
        tool_paths = [
            tool_path(name = n, path = "bin/" + ("ar" if n == "ar" else "cc")) for n in tools
        ],
    )
config = rule(_impl, provides = [CcToolchainConfigInfo])
"""
STAND_IN_LIBRARY = """
load(":config.bzl", "config")
config(name = "config")
filegroup(name = "tools", srcs = ["bin/ar", "bin/cc"])
cc_toolchain(
    name = "zig", toolchain_config = ":config", supports_param_files = False,
    all_files = ":tools", ar_files = ":tools", compiler_files = ":tools", dwp_files = ":tools",
    linker_files = ":tools", objcopy_files = ":tools", strip_files = ":tools")
toolchain(
    name = "riscv", toolchain = ":zig", toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    target_compatible_with = ["@platforms//cpu:riscv32"])
platform(name = "core", constraint_values = ["@platforms//cpu:riscv32"])

cc_library(name = "buffers", hdrs = ["vendor/flatbuffers/flatbuffers.h"], includes = ["vendor"],
    srcs = ["buffers.c"], defines = ["FROM_BELOW=2"])
cc_library(name = "micro", hdrs = glob(["tree/**/micro_*.h"]), strip_include_prefix = "tree",
    srcs = ["micro.c"], deps = [":buffers"], defines = ["FROM_ABOVE"])
kbench_tflm(name = "tflm", deps = [":micro"], platform = ":core")
kbench_benchmark(name = "net", model = "@kbench//models:ad")
"""


@only_bazel_7  # Bazel 9 has cc_library only in rules_cc, which needs a network
@pytest.mark.slow
def test_a_cc_library_arrives_as_its_own_toolchain_built_it(bazel):
    compiler = package_file("ziglang", "zig")
    zig = f"#!/bin/sh\nZIG_GLOBAL_CACHE_DIR=.zig ZIG_LOCAL_CACHE_DIR=.zig exec {compiler}"
    tool_path = 'load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "tool_path")'
    files = {
        "MODULE.bazel": LOADER + 'kbench_repository(name = "kbench", tflm = "//:tflm")\n'
        'bazel_dep(name = "platforms")\nregister_toolchains("//:riscv")\n',
        "BUILD": MACROS + STAND_IN_LIBRARY,
        "config.bzl": tool_path + STAND_IN_TOOLCHAIN,
        "bin/cc": f'{zig} cc -target riscv32-freestanding -mcpu=generic_rv32+m -O2 "$@"\n',
        "bin/ar": f'{zig} ar "$@"\n',
        "buffers.c": "int Buffers;\n",
        "micro.c": "int MicroInterpreter;\n",
        "vendor/flatbuffers/flatbuffers.h": "",
        "tree/tensorflow/lite/micro/micro_mutable_op_resolver.h": "",
        "tree/tensorflow/lite/micro/debug_log.h": "",
    }
    env = take_in_rules(bazel, files)
    shown = bazel("aquery", "mnemonic(KbenchBuild, //:net_elf)", env=env).stdout
    for word in ("define=FROM_ABOVE", "define=FROM_BELOW=2", "include=vendor", "include=tree"):
        assert f"--library-{word}" in shown
    assert shown.rindex("libmicro.a") < shown.rindex("libbuffers.a")
    # kbench accepts the archives and finds the declared headers, up to the one that is not.
    mount = f"--sandbox_add_mount_pair={compiler.parent}"  # the sandbox has a /tmp of its own
    said = bazel("build", mount, "//:net_elf", status=BUILD_FAILED, env=env).stderr
    assert "no TFLM include folder has tensorflow/lite/micro/debug_log.h" in said, said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('target = "kelvn"', "there is no target kelvn; give"),
        ('iterations = "many"', "iterations is many; give"),
        ('tflm = "@kbench//models:kws"', "has no static library; give"),
    ],
)
@only_bazel_7
@pytest.mark.slow
def test_a_mistaken_call_names_its_cause(bazel, arguments, cause):
    call = f'kbench_benchmark(name = "net", model = "@kbench//models:ad", {arguments})'
    files = {"MODULE.bazel": LOADER + 'kbench_repository(name = "kbench")', "BUILD": MACROS + call}
    env = take_in_rules(bazel, files)
    assert cause in bazel("build", "//:net_elf", status=BUILD_FAILED, env=env).stderr


@only_bazel_7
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
def test_the_rules_pass_buildifier(assert_tidy):
    assert_tidy(resources.BAZEL)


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
        ([__file__], "test_bazel"),
        (["kws", "--iterations=0"], "--iterations is 0"),
        (["kws", "--target=kelvn"], "no target kelvn"),
        ([], "MODEL"),
    ],
)
def test_bad_input_leaves_no_workspace(tmp_path, arguments, cause):
    assert_refused(cli("bazel", *arguments, "-o", "out"), 2, cause)
    assert not (tmp_path / "out").exists()


_KNOB_CALLS = {
    "folder": ('kernels = "mine"', "#define TURNS 1000"),
    "labels": ('kernels = glob(["mine/*"]), require_kernels = True', "#define TURNS 1000"),
    "absolute": ('kernels = "{here}/mine"', "#define TURNS 1000"),
    "header": ('kernels = "mine", cflags = "-I{here}/inc"', '#include "knob.h"'),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("server", "way"), [*zip(VERSIONS * 2, _KNOB_CALLS, strict=True)], indirect=["server"]
)
def test_an_edit_to_a_kernel_or_its_header_is_measured(bazel, dense, tmp_path, way):
    keywords, prelude = _KNOB_CALLS[way]
    home = tmp_path if way == "absolute" else bazel.workspace
    kernel, header = knob_kernel(dense, prelude, home / "mine"), set_turns("inc/knob.h", 1000)
    call = f'kbench_benchmark(name = "b", model = "m.tflite", {keywords.format(here=tmp_path)})'
    env = take_in_rules(bazel, {"MODULE.bazel": LOADER + _REPOSITORY, "BUILD.bazel": MACROS + call})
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
@only_bazel_7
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
@only_bazel_7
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
@only_bazel_7
def test_a_build_folder_sees_an_outside_header(bazel, dense):
    header = set_turns("inc/knob.h", 1000)
    knob_kernel(dense, f'#include "{header}"')
    kbench.build(dense, kernels="mine", output=bazel.workspace)
    images = []
    for turns in (1000, 2000):
        set_turns(header, turns)
        bazel("build", ":benchmark")
        images.append((bazel.workspace / "bazel-bin/benchmark.elf").read_bytes())
    assert images[0] != images[1]
