"""TFLM as a Bazel label."""

import os

import pytest

import kbench
from kbench.builder.toolchain import package_file
from support.bazel import (
    BUILD_FAILED,
    LOADER,
    MACROS,
    assert_agrees,
    take_in_rules,
    write_workspace,
)

# Read now, since the variables are hidden from every test.
REAL_TFLM = {name: os.environ.get(name) for name in ("KBENCH_TFLM_LIB", "KBENCH_TFLM_INCLUDE")}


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
