"""Shows each kernel that a test uses to the GCCs that an export may meet.

Their types differ from Clang's: int32_t is a long on RISC-V, and a pointer has 64 bits on a host.
"""

import shutil
import subprocess

from kbench.builder.toolchain import CXX_FLAGS

# `test_portable_kernels.py` says so if one is missing.
RISCV_GCC = ("riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-ffreestanding")
HOST_GCC = ("g++",)

_seen = set()


def assert_gcc_accepts_kernels(folder):
    """Only those that are new to this process, and not the rvv set, which needs GCC 14."""
    new = {path.read_text() for path in folder.glob("kernels/*.cc")} - _seen
    scalar = sorted(text for text in new if "kernels/rvv/" not in text)
    portable = [text for text in scalar if "kernels/kelvin/" not in text]
    for compiler, texts in ((RISCV_GCC, scalar), (HOST_GCC, portable)):
        if texts and shutil.which(compiler[0]):
            command = [*compiler, *CXX_FLAGS, "-Ifirmware", "-fsyntax-only", "-xc++", "-"]
            done = subprocess.run(
                command, input="".join(texts), cwd=folder, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
    _seen.update(new)
