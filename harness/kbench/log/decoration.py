"""What simulators wrap around a program's output."""

import re

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_CYCLE_PREFIX = re.compile(rb"\[[ \d-]{6,19}\d\] ")  # core_sim's `[%7d] `


def undecorated(text: bytes) -> bytes:
    return _CYCLE_PREFIX.sub(b"", _COLOUR.sub(b"", text))
