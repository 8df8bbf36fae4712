"""Exports with no interpreter, built and called as a firmware engineer would."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

import kbench
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from support import assert_refused, cli, dense_graph, missing, save_model
from support.bazel import write_files
from support.signal_cases import SignalCases

pytestmark = pytest.mark.slow

GCC = "riscv64-unknown-elf-gcc"
TARGET = "coralnpu"

# One kernel for both exports. Each is told another step, and must keep to its own.
USERS_KERNEL = """
#include "builtin/kernels/softmax.h"
#include "bench/region.h"
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || !defined(__NO_MATH_ERRNO__)
#error "The application's flags have changed the maths that was measured"
#endif
extern "C" int softmax_step(void);
namespace kbench::user::fixed_point_softmax_int8_int8 {
const char* Declines(const FixedPointSoftmaxArgs&) { return nullptr; }
void Run(const FixedPointSoftmaxArgs& args) {
  KBENCH_REGION("all");
  args.output->mutable_data<int8_t>()[0] = softmax_step();
}
}
"""

FIRMWARE = r"""
#include <math.h>
#include <string.h>
#include "counter.h"
#include "model_2nd_net.h"

#define REQUIRE(condition) if (!(condition)) return __LINE__
_Alignas(16) static uint8_t memory[COUNTER_ARENA_BYTES + MODEL_2ND_NET_ARENA_BYTES + 64];

static int is_near(float got, float due) { return fabsf(got - due) < 1e-4f * due; }

static float count(uint8_t* arena, float step) {
  memset(arena, 0x5A, COUNTER_ARENA_BYTES);
  *counter_input0() = step;
  return counter_invoke() == COUNTER_OK ? *counter_output0() : -1;
}

int main(void) {
  REQUIRE(counter_invoke() == COUNTER_NOT_SET_UP && !counter_input0());
  REQUIRE(counter_setup(memory + 4, COUNTER_ARENA_BYTES) == COUNTER_ARENA_MISALIGNED);
  REQUIRE(counter_setup(memory, COUNTER_ARENA_BYTES - 1) == COUNTER_ARENA_TOO_SMALL);
  const model_2nd_net_tensor_info* info = model_2nd_net_output_info(0);
  REQUIRE(info->type == MODEL_2ND_NET_TYPE_INT8 && info->rank == 2 && info->shape[1] == 16);
  REQUIRE(info->scale == 1.0f / 256 && info->zero_point == -128 && !strcmp(info->name, "output"));
  REQUIRE(!model_2nd_net_output_info(1));
  for (uint8_t* arena = memory; arena <= memory + 48; arena += 48) {
    REQUIRE(counter_setup(arena, COUNTER_ARENA_BYTES) == COUNTER_OK);
    REQUIRE(model_2nd_net_setup(arena, MODEL_2ND_NET_ARENA_BYTES) == MODEL_2ND_NET_OK);
    REQUIRE(is_near(count(arena, 1), expf(2)));
    REQUIRE(model_2nd_net_invoke() == MODEL_2ND_NET_OK && *model_2nd_net_output0() == 22);
    REQUIRE(is_near(count(arena, 2), expf(4)) && *counter_output1() == 11);
    counter_reset();
    REQUIRE(is_near(count(arena, 2), expf(3)));
  }
  return 0;
}
"""

START = """
  .section .start, "ax"
  .globl _start
_start:
  li sp, 0x200000
  li t0, 0x6600
  csrs mstatus, t0
  call main
  la t0, status
  sw a0, 0(t0)
  .word 0x08000073
  .data
  .globl status
  .balign 4
status: .word -1
  .size status, 4
"""

PROJECT = {
    "main.c": FIRMWARE,
    "start.S": START,
    "link.ld": "SECTIONS { .text 0 : { KEEP(*(.start)) *(.text .text.*) }\n"
    "  .slow 0x20000000 : { *(.rodata.model_2nd_net_weights) }\n"
    "  .data 0x100000 : { *(.rodata* .srodata* .data* .sdata*) }\n"
    "  .bss : { *(.sbss* .bss*) } }\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(firmware C ASM)\n"
    "add_subdirectory(first)\nadd_subdirectory(second)\n"
    "add_executable(firmware main.c start.S)\n"
    "target_compile_options(firmware PRIVATE -Wall -Wextra -Werror -pedantic)\n"
    "target_link_libraries(firmware counter model_2nd_net)\n"
    "target_link_options(firmware PRIVATE -march=rv32im -nostartfiles\n"
    "  -T${CMAKE_SOURCE_DIR}/link.ld)\n",
    "core.cmake": f"set(CMAKE_SYSTEM_NAME Generic)\nset(CMAKE_C_COMPILER {GCC})\n"
    "set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)\n"
    'set(CMAKE_C_FLAGS_INIT "-march=rv32imf_zicsr -mabi=ilp32 --specs=picolibc.specs")\n'
    'string(APPEND CMAKE_C_FLAGS_INIT " -ffast-math")\n'
    'set(CMAKE_ASM_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")\n',
}


def counter_graphs():
    """Gives e to the power of a running sum, which a subgraph starts at 1, and a SOFTMAX."""
    main, init = GraphBuilder(), GraphBuilder()
    total, first = main.tensor((), "resource"), init.tensor((), "resource")
    init.add("VAR_HANDLE", [], [first], container="", shared_name="sum")
    init.add("ASSIGN_VARIABLE", [first, init.constant(np.ones(1, np.float32))], [])
    main.add("CALL_ONCE", [], [], init_subgraph_index=1)
    main.add("VAR_HANDLE", [], [total], container="", shared_name="sum")
    old, new, power = (main.tensor((1,), "float32") for _ in range(3))
    main.add("READ_VARIABLE", [total], [old])
    main.add("ADD", [old, main.input((1,), "float32")], [new], pot_scale_int16=False)
    main.add("ASSIGN_VARIABLE", [total, new], [])
    main.add("EXP", [new], [power])
    shares = main.tensor((1, 4), "int8", Quantization((1 / 256,), (-128,)))
    main.add("SOFTMAX", [main.input((1, 4), "int8", Quantization((0.1,), (0,)))], [shares], beta=1)
    return [main.finish([power, shares]), init.finish([])]


def call(*words):
    if not shutil.which(words[0]):
        missing(f"{words[0]} is not installed")
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning" not in done.stderr, done.stderr
    return done.stdout


def example_says(folder, target, *words):
    call("make", "-C", folder, "example.elf", *words)
    return cli("sim", folder / "example.elf", "--target", target).stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Two exports that were made elsewhere, with the same kernel but other flags."""
    call(GCC, "--version")
    made, folder = tmp_path_factory.mktemp("made"), tmp_path_factory.mktemp("project")
    own = {
        "fixed_point_softmax_int8_int8.cc": USERS_KERNEL,
        "step.c": "int softmax_step(void){return STEP;}",
    }
    write_files(made / "own", own)
    options = {"target": TARGET, "kernels": made / "own", "toolchain": GCC}
    options |= {"isa": "rv32imf_zicsr", "weights_in": "dtcm", "arena_in": "dtcm"}
    first = save_model(counter_graphs(), made / "first.tflite")
    second = save_model([dense_graph(1)], made / "2nd net.tflite")
    kbench.export(first, folder / "first", name="counter", cflags="-DSTEP=11", **options)
    kbench.export(second, folder / "second", opt="s", cflags="'-DSTEP=(2 * 11)'", **options)
    shutil.rmtree(made)
    write_files(folder, PROJECT)
    call("cmake", "-S", folder, "-B", folder / "out", "-DCMAKE_TOOLCHAIN_FILE=core.cmake")
    call("cmake", "--build", folder / "out")
    return folder


def test_two_models_share_an_arena_in_a_firmware_that_cmake_and_gcc_build(project):
    result = kbench.sim(project / "out/firmware", TARGET, print="status")
    assert list(result.program.words["status"]) == [0]  # or else the line of FIRMWARE that failed
    with (project / "out/firmware").open("rb") as stream:
        assert ELFFile(stream).get_section_by_name(".slow")["sh_size"] >= 16 * 16


def test_every_symbol_has_the_models_name_and_none_is_of_a_heap_or_the_harness(project):
    archive = project / "out/first/libcounter.a"
    lines = call(GCC.replace("gcc", "nm"), "-g", archive).splitlines()
    symbols = [line.split()[-2:] for line in lines if " " in line]
    defined = {name for kind, name in symbols if kind != "U"}
    assert {"counter_invoke", "counter_kbench_expf", "counter_kbench_softmax_step"} <= defined
    assert [name for name in defined if "counter_" not in name] == []
    needed = {name for kind, name in symbols if kind == "U"} - defined
    assert [n for n in needed if not re.fullmatch(r"mem\w+|sin|cos|__\w+[sd][fi]\d?", n)] == []
    assert not re.search("init_array|ctors", call(GCC.replace("gcc", "objdump"), "-h", archive))
    assert not list((project / "first").glob("src/**/fully_connected.h"))


def test_the_example_tells_of_wrong_outputs(project):
    assert "outputs: wrong" in example_says(project / "second", TARGET)


def test_the_example_counts_what_a_run_does(tmp_path):
    model = save_model([dense_graph(2, 320)], tmp_path / "dense.tflite")
    options = {"target": TARGET, "kernels": "rvv", "weights_in": "itcm,extmem"}
    said = example_says(kbench.export(model, tmp_path / "out", **options).folder, TARGET)
    cycles = int(re.fullmatch(r"outputs: match\ncycles: (\d+)\n", said)[1])
    assert cycles == pytest.approx(kbench.run(model, **options).cycles, rel=0.02)


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable")
    model = save_model([dense_graph(1)], folder / "dense.tflite")
    return kbench.export(model, folder / "a b", cflags="""'-DODD="#$;"'""").folder


def test_calls_that_circular_buffer_ends_early_are_pending(tmp_path):
    made = SignalCases()
    made.circular_buffer(made.data((1, 1, 2, 3), "int8"), 20, cycles_max=3)
    folder = kbench.export(save_model(made.finish(), tmp_path / "ring.tflite"), "ring").folder
    assert "#define RING_CALLS_PER_OUTPUT 3\n" in (folder / "ring.h").read_text()
    assert re.fullmatch(r"outputs: match\ninstructions: \d+\n", example_says(folder, "iss"))


def test_an_expected_output_is_of_the_inference_that_a_run_reports(tmp_path):
    """With no warm-up, a run checks one more inference after the timed ones."""
    made = SignalCases()
    made.circular_buffer(made.data((1, 1, 2, 3), "int8"), 4, cycles_max=1)
    model = save_model(made.finish(), tmp_path / "ring.tflite")
    (tmp_path / "due.bin").write_bytes(bytes(24))
    done = kbench.export(model, "ring", warmup=0, iterations=2, expect_output="due.bin")
    assert "#define WARM_UP 2\n" in (done.folder / "example.c").read_text()
    assert "due.bin --iterations=2 " in (done.folder / "README.md").read_text()


def test_the_reference_kernels_run_on_the_host(portable):
    call("make", "-C", portable, "host", "EXTRA_FLAGS=-Werror")
    assert call(portable / "example-host") == "outputs: match\n"


def test_bazel_builds_it(portable, bazel):
    shutil.copytree(portable, bazel.workspace / "dense")
    main = '#include "dense.h"\nint main(void) { return dense_invoke() != DENSE_NOT_SET_UP; }\n'
    files = {
        "MODULE.bazel": 'bazel_dep(name = "rules_cc")\n',
        "BUILD": 'cc_binary(name = "main", srcs = ["main.c"], deps = ["//dense"])\n',
        "main.c": main,
        # With no network, Bazel's own rules stand in for those of rules_cc.
        "rules_cc/MODULE.bazel": 'module(name = "rules_cc")\n',
        "rules_cc/cc/BUILD": "",
        "rules_cc/cc/defs.bzl": "".join(
            f"def {rule}(**given):\n    native.{rule}(**given)\n"
            for rule in ("cc_library", "cc_toolchain", "cc_toolchain_suite")
        ),
    }
    write_files(bazel.workspace, files)
    own = (f"--override_module=rules_cc={bazel.workspace}/rules_cc",)
    bazel("run", *own, ":main", env={"BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN": "0"})


def test_a_gate_that_fails_leaves_nothing(dense, tmp_path):
    assert_refused(cli("export", dense, "--max-cycles", 10, "-o", "out"), 1, "nothing was exported")
    assert not (tmp_path / "out").exists()
