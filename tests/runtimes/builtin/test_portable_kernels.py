"""The kernels under compilers other than the bundled one, as an export meets them."""

import shutil
import subprocess

import pytest

import kbench
from kbench.base.resources import FIRMWARE
from kbench.builder.toolchain import CXX_FLAGS, gcc_isa
from kbench.runtimes import kelvin_mnemonics
from kbench.target.loader import load_target, with_isa
from support import assert_refused, cli, missing
from support.other_compilers import HOST_GCC, RISCV_GCC

GCC = RISCV_GCC[0]
# What TFLM leaves undefined, and RISC-V answers without a trap.
DIVIDES = """
#include "builtin/kernels/division.h"
int main(int one, char**) {
  kbench::OneOverOnePlus(one - 1 + INT32_MIN);
  return kbench::Quotient<int32_t>(7, one - 1) != -1 ||
         kbench::Quotient<int32_t>(INT32_MIN, -one) != INT32_MIN;
}
"""


@pytest.fixture
def _gccs():
    for name in (GCC, HOST_GCC[0]):
        if not shutil.which(name):
            missing(f"{name} is not installed")


@pytest.mark.parametrize(
    ("isa", "told"),
    [
        ("rv32im_zicsr", "rv32im_zicsr"),
        ("rv32imf_zve32x_zicsr_zbb", "rv32imf_zve32x_zvl128b_zicsr_zbb"),
        ("rv32imf_zve32f_zvl256b_zicsr", "rv32imf_zve32f_zvl128b_zicsr"),
        ("rv32im_zve32x_zvl64b_zicsr", "rv32im_zve32x_zvl64b_zicsr"),
    ],
)
def test_gcc_is_told_of_128_bits_on_a_zve32_core(isa, told):
    target = with_isa(load_target("iss"), f"{isa}_zifencei")
    assert gcc_isa(target) == f"{told}_zifencei"


@pytest.mark.slow
@pytest.mark.usefixtures("_gccs")
def test_kelvin_kernels_match_under_gcc(dense):
    result = kbench.run(dense, target="kelvin-timed", kernels="kelvin", toolchain=GCC)
    assert (result.outputs, len(result.fallbacks)) == ("match", 0)


@pytest.mark.slow
@pytest.mark.usefixtures("_gccs")
def test_rvv_kernels_match_under_gcc_or_say_that_it_is_too_old(dense):
    version = subprocess.check_output([GCC, "-dumpversion"], text=True)
    if int(version.split(".")[0]) >= 14:
        assert kbench.run(dense, target="coralnpu", kernels="rvv", toolchain=GCC).outputs == "match"
        return
    done = cli("build", dense, "--target", "coralnpu", "--kernels", "rvv", "--toolchain", GCC)
    assert_refused(done, 2, "--kernels rvv", "GCC 14", version.strip())
    header = FIRMWARE / "builtin/kernels/rvv/lanes.h"
    command = [*RISCV_GCC, "-march=rv32im_zve32x", f"-I{FIRMWARE}", "-fsyntax-only", header]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert "GCC 14" in next(line for line in said.splitlines() if "error" in line)


@pytest.mark.slow
@pytest.mark.usefixtures("_gccs")
def test_a_host_divides_as_riscv_does():
    checks = ("-fsanitize=undefined", "-fno-sanitize-recover")
    command = [*HOST_GCC, *CXX_FLAGS, *checks, f"-I{FIRMWARE}", "-xc++", "-", "-o", "divides"]
    subprocess.run(command, input=DIVIDES, text=True, check=True)
    assert subprocess.run(["./divides"]).returncode == 0


@pytest.mark.slow
@pytest.mark.usefixtures("_gccs")
def test_kelvin_macros_survive_link_time_optimisation(tmp_path):
    for name in ("first", "second"):
        function = f'void {name}(void) {{ __asm__ volatile("vadd.b.vv v0, v1, v2"); }}'
        (tmp_path / f"{name}.c").write_bytes(kelvin_mnemonics.header() + function.encode())
    command = [*RISCV_GCC, "-flto", "-nostdlib", "-Wl,-efirst,-usecond", "first.c", "second.c"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
