"""Names the cause when the compiler or the linker fails."""

import contextlib
import re
from pathlib import Path

from kbench.base import resources, scratch
from kbench.base.errors import BuildError, InputError
from kbench.base.files import write_atomically
from kbench.builder.toolchain import Toolchain

_PRUNE = "run `kbench cache --prune`"
# What newlib's and libstdc++'s headers leave in code.
_NEEDS_GCC = re.compile(r"undefined symbol: (__assert_func|_impure_ptr|__errno\b|std::__throw_)")
# As zig, Clang, GCC and GNU's assembler say it.
_UNKNOWN_EXTENSION = re.compile(
    r"(?:unknown CPU feature:|(?:unsupported|invalid) [\w -]*extension|ISA extension"
    r"|extension(?= '\w+' (?:starts with|is unsupported))) [`'](\w+)'"
)
_ERROR = re.compile(r"\b[Ee]rror:|undefined reference")
# Lines that only surround an error. GNU's linker gives its own no label, so they are what is left.
_ASIDE = re.compile(
    r"^(collect2|ninja): |linker command failed|\b(warning|note):|: in function ", re.IGNORECASE
)


def refuse_unknown_extension(output: str) -> None:
    """Only the compiler knows which extensions it has, and `output` is what it said."""
    if found := _UNKNOWN_EXTENSION.search(output):
        raise InputError(
            f"the compiler knows no extension {found[1]}; check its spelling in the target's `isa` "
            "or in --isa, or leave it out, since a custom instruction needs no name there"
        )


def build_failure(activity: str, log_path: Path, output: str, toolchain: Toolchain) -> BuildError:
    log = None
    with contextlib.suppress(InputError):  # the disk may be full
        write_atomically(log_path, output)
        log = log_path
    refuse_unknown_extension(output)
    if re.search(r"fatal error: '?(new|cstd\w+)'?:? (file not found|No such file)", output):
        return BuildError(
            "this toolchain has no C++ library headers, which TFLM needs; use the toolchain that "
            "built the library",
            log,
        )
    said, uses_zig = first_error(output), bool(toolchain.own_folders)
    if cause := host_obstacle(log_path.parent, uses_zig, is_link=activity == "linking"):
        said = f"{cause} (it said: {said})" if output.strip() else cause
    elif str(resources.cache_folder("zig", "o")) in said and "undefined" not in said:
        said += f"; the cache may be damaged, so {_PRUNE}"
    elif re.match(r"board/.*(file not found|No such file)", said):
        said += "; if the header is yours, add its folder to the target's `board.include`"
    elif uses_zig and _NEEDS_GCC.search(output):
        said += "; the library seems to be built by GCC, so name that compiler with --toolchain"
    return BuildError(f"{activity} failed: {said}", log)


def first_error(output: str) -> str:
    """The line of a compiler's or a linker's output that names the cause."""
    lines = output.strip().splitlines() or ["no message"]
    telling = [line for line in lines if not _ASIDE.search(line)] or lines
    return next(filter(_ERROR.search, telling), telling[-1])


def host_obstacle(folder: Path, uses_zig: bool = True, is_link: bool = True) -> str | None:
    """What on this machine would stop any build in `folder`."""
    if (full := scratch.full_disk([folder])) or not uses_zig:
        return full
    return scratch.cache_obstacle("zig") or (_emptied_by_a_crash() if is_link else None)


def _emptied_by_a_crash() -> str | None:
    """zig trusts its own cache, and the linker takes an empty file for an empty script."""
    with contextlib.suppress(OSError):
        for path in resources.cache_folder("zig", "o").glob("*/*.[ao]"):
            if not path.stat().st_size:
                return f"{path} in the cache is empty; {_PRUNE}"
    return None
