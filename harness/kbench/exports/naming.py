"""The name that every symbol of an export begins with."""

import re

from kbench.base.errors import InputError

_LONGEST = 64
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")  # C and C++ reserve other uses of _
# NAME.h would hide a header of the C library, or the name is one of the folder's own targets.
_TAKEN = frozenset(
    "alloca assert complex ctype endian errno features fenv float inttypes limits locale malloc "  # noqa: SIM905
    "math memory sched setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib "
    "string strings threads time unistd wchar "
    "all clean debug example general help install kbench optimized package src test".split()
)


def export_name(given: str | None, model_name: str) -> str:
    if given is None:
        name = "_".join(re.findall(r"[a-z0-9]+", model_name.lower()))
        name = name if _is_usable(name[:_LONGEST].rstrip("_")) else f"model_{name}"
        return name[:_LONGEST].rstrip("_")
    if not (isinstance(given, str) and _NAME.fullmatch(given) and len(given) <= _LONGEST):
        raise InputError(
            f"--name {given!r} cannot begin a C symbol; give up to {_LONGEST} letters and digits, "
            "with a letter first and single _ between words"
        )
    if not _is_usable(given):
        raise InputError(
            f"--name {given} is taken by the C library or a build tool; try {given}_model"
        )
    return given


def _is_usable(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name.lower() not in _TAKEN
