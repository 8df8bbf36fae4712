"""Exports for TFLM, in an application that kbench did not render. It needs KBENCH_TFLM_LIB and
KBENCH_TFLM_INCLUDE, and KBENCH_TOOLCHAIN if zig did not build that library."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.builder.toolchain import find_toolchain
from kbench.model.graph import Quantization
from kbench.model.writer import GraphBuilder
from kbench.runtimes.tflm.library import open_library
from support import ROOT, cli, plan_of, save_model
from support.real_tflm import NEEDS_TFLM, TFLM

pytestmark = NEEDS_TFLM

TOOLCHAIN = os.environ.get("KBENCH_TOOLCHAIN")
SAME, DIFFERENT, REFUSED = 1, 2, 3
TRIALS = {
    "the first model, in its least arena": SAME,
    "the second beside it": SAME,
    "the stripped model": SAME,
    "with the application's own resolver for the rest": SAME,
    "one model against the other's outputs": DIFFERENT,
    "other weights": REFUSED,
    "other weights, given only to the interpreter": REFUSED,
    "a model that is not aligned": REFUSED,
    "a model that is cut short": REFUSED,
    "the stripped model on TFLM's own resolver": REFUSED,
    "16 bytes less of arena": REFUSED,
    "the first interpreter, after all that": SAME,
}
SCRIPT = """SECTIONS {
  . = 0; .text : { *(.text.start) *(.text*) }
  . = 0x100000; .rodata : { *(.rodata*) *(.srodata*) } .data : { *(.data*) *(.sdata*) }
  .bss : { *(.sbss*) *(.bss*) . = ALIGN(16) + 0x20000; stack_end = .; }
  /DISCARD/ : { *(.eh_frame*) }
}"""


def model(seed):
    """The sets take the layer and the int8 sum, and leave the int32 sum to TFLM."""
    graph, unit = GraphBuilder(), Quantization((1 / 64,), (0,))
    weights = np.random.RandomState(seed).randint(-127, 128, (32, 32)).astype(np.int8)
    value = graph.input((1, 32), "int8", unit)
    layer, total = (graph.tensor((1, 32), "int8", unit) for _ in range(2))
    matrix = graph.constant(weights, Quantization((1 / 512,), (0,)))
    graph.add("FULLY_CONNECTED", [value, matrix, None], [layer], fused_activation_function=0)
    wide, doubled = graph.input((4,), "int32"), graph.tensor((4,), "int32")
    graph.add("ADD", [wide, wide], [doubled], fused_activation_function=0)
    graph.add("ADD", [value, layer], [total], fused_activation_function=0)
    return save_model([graph.finish([total, doubled])], Path(f"model{seed}.tflite"))


@pytest.mark.parametrize(("target", "kernels"), [("coralnpu", "rvv"), ("kelvin-timed", "kelvin")])
def test_two_exports_run_their_own_models_and_refuse_any_other(target, kernels):
    options = {"target": target, "kernels": kernels, "toolchain": TOOLCHAIN, **TFLM}
    plan = plan_of("kws", options)
    toolchain = find_toolchain(plan.target, plan.options)
    env = {**os.environ, **toolchain.env}
    for seed, name in enumerate(["first", "second"]):
        done = kbench.export(model(seed), name=name, output=name, **options)
        assert done.facts["Kernels"] == f"{kernels} for 2, TFLM's own for 1 of 3 operators"
        subprocess.run(["make", "-s", "-C", name], check=True, env=env)

    sources = [ROOT / "tests/data/tflm_application.cc", *Path().glob("*/src/*_resolver.cc")]
    flags = [
        *toolchain.flags,
        *open_library(plan.options, plan.target).flags,
        "-Ifirst",
        "-Isecond",
    ]
    flags += ["-std=c++17", "-fno-rtti", "-fno-exceptions", "-Wall", "-Wextra", "-Werror"]
    commands = [[*flags, "-c", source, "-o", f"{source.stem}.o"] for source in sources]
    objects = [*(command[-1] for command in commands), "first/libfirst.a", "second/libsecond.a"]
    Path("app.ld").write_text(SCRIPT)
    link = [*toolchain.link_flags, "-Wl,-e,Start", "-T", "app.ld", "-o", "app.elf"]
    for command in (*commands, [*link, *objects, *toolchain.libraries]):
        subprocess.run([*toolchain.compiler, *command], check=True, env=env)

    ran = cli("sim", "app.elf", "--target", target, "--print", "outcomes")
    assert ran.returncode == 0, ran.stderr
    assert dict(zip(TRIALS, map(int, ran.stdout.split()), strict=True)) == TRIALS
