"""Names the cause when the compiler or the linker fails."""

import contextlib
import re
from pathlib import Path

from kbench.base import resources, scratch
from kbench.base.errors import BuildError, InputError
from kbench.base.files import write_atomically
from kbench.builder.toolchain import Toolchain


def build_failure(activity: str, log_path: Path, output: str, toolchain: Toolchain) -> BuildError:
    log = None
    with contextlib.suppress(InputError):  # the disk may be full
        write_atomically(log_path, output)
        log = log_path
    if re.search(r"fatal error: '?(new|cstd\w+)'?:? (file not found|No such file)", output):
        return BuildError(
            "this toolchain has no C++ library headers, which TFLM needs; use the toolchain that "
            "built the library",
            log,
        )
    lines = output.strip().splitlines() or ["no message"]
    errors = (line for line in lines if re.search(r"\berror:|undefined reference", line))
    said = next(errors, lines[-1])
    if cause := host_obstacle(log_path.parent, uses_zig=bool(toolchain.own_folders)):
        said = f"{cause} (it said: {said})" if output.strip() else cause
    elif str(resources.cache_folder("zig")) in said:
        said += "; the cache may be damaged, so run `kbench cache --prune`"
    return BuildError(f"{activity} failed: {said}", log)


def host_obstacle(folder: Path, uses_zig: bool = True) -> str | None:
    """What on this machine would stop any build in `folder`."""
    return scratch.full_disk([folder]) or (scratch.cache_obstacle("zig") if uses_zig else None)
