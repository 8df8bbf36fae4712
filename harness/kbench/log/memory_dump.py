"""The text in a dump of the log's buffer: a 32-bit length, and then that many bytes."""

import re

from kbench.log.failures import LOG_OVERFLOWED

LOG_SYMBOL = "kbench_log"
_LENGTH_BYTES = 4
_OVERFLOWED = 1 << 31  # in the length
# Verilog's $writememh may add these.
_COMMENT_OR_ADDRESS = re.compile(rb"//.*|@[0-9a-fA-F]+")
_HEX_WORD = re.compile(rb"(?:[0-9a-fA-FxXzZ]{2})+")
_UNKNOWN_AS_ZERO = bytes.maketrans(b"xXzZ", b"0000")  # memory that was never written


class DumpError(Exception):
    pass


def text_of_dump(dump: bytes, size: int) -> bytes:
    """`size` is the buffer's. The dump is its bytes, or little-endian words of them in hex."""
    data = _from_hex(dump) or dump
    length = int.from_bytes(data[:_LENGTH_BYTES], "little")
    room = size - _LENGTH_BYTES
    if length == room | _OVERFLOWED:
        raise DumpError(LOG_OVERFLOWED)
    if length > room:
        raise DumpError("it does not begin with the log's length; dump from {log_address}")
    if len(data) < _LENGTH_BYTES + length:
        raise DumpError(f"it is cut short at {len(data):,} bytes; dump {{log_size}} of them")
    return data[_LENGTH_BYTES : _LENGTH_BYTES + length]


def _from_hex(dump: bytes) -> bytes | None:
    words = _COMMENT_OR_ADDRESS.sub(b"", dump).split()
    if not all(map(_HEX_WORD.fullmatch, words)):
        return None
    return b"".join(bytes.fromhex(w.translate(_UNKNOWN_AS_ZERO).decode())[::-1] for w in words)
