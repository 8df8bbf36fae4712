"""The float functions that kbench links on a core with F."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from kbench.base import resources
from kbench.builder.maths import LIBRARY
from kbench.builder.toolchain import zig_environment, zig_path
from support import cli
from support.weighted_cases import Cases

pytestmark = pytest.mark.slow

ISA = "rv32imf_zicsr"


def away(x):
    return np.trunc(x + np.copysign(0.5, x))


# The true value of each call, and by how many of a float's last places it may miss.
CALLS = {
    "fmaf(x, y, -1)": (lambda x, y: x * y - 1, 0.501),
    "sqrtf(x)": (np.sqrt, 0.5),
    "floorf(x)": (np.floor, 0),
    "ceilf(x)": (np.ceil, 0),
    "truncf(x)": (np.trunc, 0),
    "roundf(x)": (away, 0),
    "rintf(x)": (np.rint, 0),
    "expf(x)": (np.exp, 1),
    "exp2f(x)": (np.exp2, 1.5),
    "expm1f(x)": (np.expm1, 2),
    "tanhf(x)": (np.tanh, 3),
    "logf(x)": (np.log, 1.5),
    "log1pf(x)": (np.log1p, 1.5),
    "log2f(x)": (np.log2, 1),
    "log10f(x)": (np.log10, 1),
    "powf(x, y)": (np.power, 2),
    "sinf(x)": (np.sin, 1.5),
    "cosf(x)": (np.cos, 1.5),
    "tanf(x)": (np.tan, 3),
    "atanf(x)": (np.arctan, 2),
    "atan2f(x, y)": (np.arctan2, 2.5),
    "asinf(x)": (np.arcsin, 3),
    "acosf(x)": (np.arccos, 3),
}
PROGRAM = """
float xs[] = {%s}, ys[] = {%s}, results[%d];
volatile unsigned long long tohost;
char stack[8192] __attribute__((aligned(16)));
asm(".globl _start; _start: la sp, stack + 8192; j run");
void run(void) {
  float* result = results;
  for (unsigned i = 0; i < sizeof xs / sizeof *xs; ++i) {
    const float x = xs[i], y = ys[i];
    %s
  }
  for (;;) tohost = 1;
}
"""
KERNEL = """
#include "builtin/kernels/relu.h"
extern "C" float expf(float);
namespace kbench::user::relu_float32 {
volatile float kept;
const char* Declines(const UnaryArgs&) { return nullptr; }
void Run(const UnaryArgs& args) {
  Map<float>(args, [](float x) {
    kept = __builtin_sqrtf(__builtin_fmaf(x, x, expf(x)));
    return x < 0 ? 0 : x;
  });
}
}
"""


def operands(count=300):
    """Every pair of the special floats, and random ones of several sizes."""
    random = np.random.default_rng(1)
    ends = [0, 1e-45, 1e-30, 0.5, 1, 2, 2.5, 3, 88.7, 103.9, 2**23 + 1, 3e38, np.inf]
    special = np.array([*ends, *(-float(end) for end in ends), np.nan])
    sizes = [(1, 200), (4, 60), (100, 15), (1e5, 5)]
    pairs = [
        np.meshgrid(special, special),
        *([random.uniform(-most, most, count) for most in size] for size in sizes),
        *([random.uniform(0, a, count), random.uniform(-b, b, count)] for a, b in sizes),
        [np.exp(random.uniform(-100, 88, count)), random.uniform(-1, 1, count)],
        [np.arange(count) * np.pi / 2, np.ones(count)],
    ]
    return np.float32([np.concatenate([np.ravel(pair[n]) for pair in pairs]) for n in (0, 1)])


def literals(values):
    names = {"inf": "__builtin_inff()", "-inf": "-__builtin_inff()", "nan": '__builtin_nanf("")'}
    return ", ".join(names.get(text, text) for text in map(float.hex, values.tolist()))


def results_on_the_core(xs, ys):
    count = len(xs) * len(CALLS)
    calls = "".join(f"*result++ = __builtin_{call};" for call in CALLS)
    Path("main.c").write_text(PROGRAM % (literals(xs), literals(ys), count, calls))
    Path("link.ld").write_text("SECTIONS { . = 0x80000000; .text : { *(.text*) } }")
    sources = ["main.c", resources.FIRMWARE.parent / LIBRARY.source]
    zig = [zig_path(), "cc", "-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+f"]
    command = [*zig, *LIBRARY.flags, f"-I{resources.FIRMWARE}", *sources, "-T", "link.ld"]
    subprocess.run([*command, "-o", "main.elf"], env=os.environ | zig_environment(), check=True)
    done = cli("sim", "main.elf", "--target", "iss", "--isa", ISA, "--print", f"results:{count}")
    assert done.returncode == 0, done.stderr
    return np.array(done.stdout.split(), np.uint32).view(np.float32).reshape(len(xs), -1).T


def test_each_function_is_within_its_last_places():
    xs, ys = operands()
    for (call, (function, most)), found in zip(
        CALLS.items(), results_on_the_core(xs, ys), strict=True
    ):
        with np.errstate(all="ignore"):
            exact = function(*np.float64([xs, ys][: 1 + ("y" in call)]))
            nearest = np.float32(exact)
            error = abs(found - exact) / np.spacing(abs(nearest))
        is_same = (found == nearest) | (np.isnan(found) & np.isnan(exact))
        is_right = (is_same | (error <= most)) & (
            np.isnan(exact) | (np.signbit(found) == np.signbit(exact))
        )
        assert is_right.all(), (call, xs[~is_right], ys[~is_right], error[~is_right])


def test_a_users_kernel_gets_the_float_unit(tmp_path):
    cases, size = Cases(), 200
    cases.graph.add("RELU", [cases.input((size,), "float32")], [cases.output((size,), "float32")])
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/relu_float32.cc").write_text(KERNEL)
    result = cases.run(tmp_path, target="coralnpu", kernels=tmp_path / "mine")
    assert result.ops[0].kernel == "relu_float32.cc"
    assert result.ops[0].cycles < 200 * size  # in soft float, fmaf alone takes more
