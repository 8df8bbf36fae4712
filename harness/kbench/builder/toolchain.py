"""The compiler, and the flags that it is given."""

import importlib.util
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kbench import resources
from kbench.errors import BuildError
from kbench.process import output_of
from kbench.target.spec import Target

_CODE_FLAGS = (
    "-g",
    "-DNDEBUG",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-unwind-tables",
    "-fno-asynchronous-unwind-tables",
    "-Ifirmware",
)

CXX_FLAGS = (
    "-std=c++20",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-ffp-contract=off",  # a fused multiply-add rounds otherwise than the oracle does
    "-Wall",
    "-Wextra",
    "-Werror",
)


@dataclass(frozen=True)
class Toolchain:
    compiler: tuple[str, ...]
    flags: tuple[str, ...]
    link_flags: tuple[str, ...]  # before the objects
    libraries: tuple[str, ...]  # after them
    env: Mapping[str, str]

    @property
    def stamp(self) -> str:
        """Changes whenever the compiler does, and costs no process."""
        status = Path(self.compiler[0]).stat()
        return f"{self.compiler}:{status.st_size}:{status.st_mtime_ns}"

    def version(self) -> str:
        status, text = output_of([*self.compiler, "--version"], env=self.env)
        if status or not text.strip():
            raise BuildError(f"the compiler {self.compiler[0]} does not run: {text.strip()[:200]}")
        return text.splitlines()[0].strip()


def package_file(package: str, *parts: str) -> Path | None:
    """A file inside an installed package, found without importing the package."""
    spec = importlib.util.find_spec(package)
    folders = spec.submodule_search_locations if spec else None
    candidates = (Path(folder, *parts) for folder in folders or ())
    return next((path for path in candidates if path.is_file()), None)


def find_toolchain(target: Target) -> Toolchain:
    zig = package_file("ziglang", "zig.exe" if sys.platform == "win32" else "zig")
    if zig is None:
        raise BuildError("the compiler is missing; run `pip install ziglang`")
    cpu = "+".join(["generic_rv32", *target.extensions])
    machine = ("-target", "riscv32-freestanding-none", f"-mcpu={cpu}", f"-mabi={target.abi}", "-O2")
    cache = str(resources.cache_folder("zig"))
    return Toolchain(
        compiler=(str(zig), "cc"),
        flags=(*machine, *_CODE_FLAGS, "-fno-sanitize=undefined", "-fdebug-compilation-dir=."),
        link_flags=(*machine, "-Wl,--gc-sections", "-Wl,-e,kbench_start"),
        libraries=(),
        env={"ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache},
    )
