"""Builds the simulator for this host, once."""

import hashlib
import os
import platform
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import filelock

from kbench.base import progress, resources
from kbench.base.cache import is_sealed, seal
from kbench.base.errors import BuildError
from kbench.base.files import make_folder
from kbench.base.processes import output_of
from kbench.builder.failures import host_obstacle
from kbench.builder.toolchain import zig_environment, zig_path

# It uses no C++ library, which zig would take minutes to build. The baseline CPU lets machines
# share a cache, and float results must follow the rounding mode and never be fused.
_FLAGS = (
    *("-std=c++20", "-O2", "-g0", "-mcpu=baseline", "-fomit-frame-pointer"),
    *("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"),
    *("-ffp-contract=off", "-Wall", "-Wextra", "-Werror"),
)


@cache
def version() -> str:
    """A hash of the simulator's sources."""
    files = [
        (path.relative_to(resources.SIM).as_posix(), path.read_bytes())
        for path in (*_sources("*.cc"), *_sources("*.h"), *_sources("*.def"))
    ]
    return hashlib.sha256(repr((files, _FLAGS)).encode()).hexdigest()[:12]


def program() -> Path:
    folder = resources.cache_folder("cyclesim", f"{version()}-{sys.platform}-{platform.machine()}")
    path = folder / ("cyclesim.exe" if sys.platform == "win32" else "cyclesim")
    if not is_sealed(path):
        with filelock.FileLock(make_folder(folder) / "lock"):
            if not is_sealed(path):
                _build(path)
                seal(path)
    return path


def _sources(pattern: str) -> list[Path]:
    return sorted(resources.SIM.rglob(pattern))


def _build(path: Path) -> None:
    progress.step("Building the cycle simulator, once")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft, sources = Path(scratch, path.name), _sources("*.cc")
        objects = [Path(scratch, f"{number}.o") for number in range(len(sources))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # zig takes its sources one at a time
            list(pool.map(_compile, sources, objects))
        _zig_cc(*objects, "-lm", "-o", draft)
        draft.replace(path)


def _compile(source: Path, output: Path) -> None:
    _zig_cc(f"-I{resources.SIM}", "-c", source, "-o", output)


def _zig_cc(*arguments: str | Path) -> None:
    status, output = output_of([zig_path(), "cc", *_FLAGS, *arguments], env=zig_environment())
    if status:
        errors = [line for line in output.splitlines() if "error" in line] or [output[-200:]]
        cause = host_obstacle(resources.cache_folder()) or errors[0]
        raise BuildError(f"the cycle simulator does not build on this host: {cause}")
