"""Data as C source, which any compiler and build system can take."""

import textwrap

from kbench.model.graph import Array
from kbench.runtimes.builtin.literals import literal

_ESCAPES = [f"\\x{byte:02x}" for byte in range(256)]
_BYTES_IN_A_ROW = 23


def byte_string(data: bytes) -> str:
    """Compilers read a string many times faster than a list of numbers."""
    rows = (data[at : at + _BYTES_IN_A_ROW] for at in range(0, len(data) or 1, _BYTES_IN_A_ROW))
    return "\n".join(f'    "{"".join(map(_ESCAPES.__getitem__, row))}"' for row in rows)


def numbers(values: Array) -> str:
    items = ", ".join(map(_number, values.ravel().tolist())) or "0"
    return textwrap.indent(textwrap.fill(items, 96, break_on_hyphens=False), " " * 4)


def _number(value: float) -> str:
    if value == -(2**63) and isinstance(value, int):
        return "INT64_MIN"
    return f"{value}u" if isinstance(value, int) and value >= 2**63 else literal(value)
