"""The loader's protocol, which docs/board-protocol.md describes."""

import re
import struct
import zlib
from dataclasses import dataclass

VERSION = 1
# The board's side has the same sizes.
BLOCK = 1024
BLOCKS_PER_SUM = 32

HELLO, DESCRIBE, SUMS, WRITE, GO = b"HDSWG"
RESEND = b"?"

# SLIP, from RFC 1055.
_END, _ESCAPE = b"\xc0", b"\xdb"
_REPLY = re.compile(r"kbench-board: (([0-9a-f]{2}) ([a-z]+)((?: [0-9a-f]{8})*)) ([0-9a-f]{8})")


@dataclass(frozen=True)
class Reply:
    sequence: int  # that of the request, or 0 for news of the board's own
    word: str
    values: tuple[int, ...]


def frame(command: int, sequence: int, address: int, length: int, payload: bytes = b"") -> bytes:
    body = struct.pack("<BBII", command, sequence, address, length) + payload
    body += struct.pack("<I", zlib.crc32(body))
    return _END + body.replace(_ESCAPE, b"\xdb\xdd").replace(_END, b"\xdb\xdc") + _END


def parse_reply(line: str) -> Reply | None:
    """None for any other line, and for a damaged reply."""
    found = _REPLY.search(line)
    if not found or zlib.crc32(found[1].encode()) != int(found[5], 16):
        return None
    return Reply(int(found[2], 16), found[3], tuple(int(word, 16) for word in found[4].split()))
