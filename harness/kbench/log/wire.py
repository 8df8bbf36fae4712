"""The loader's protocol, which docs/reference/board-protocol.md describes."""

import re
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

VERSION = 1
# The board's side has the same sizes.
BLOCK = 1024
BLOCKS_PER_SUM = 32

HELLO, DESCRIBE, SUMS, WRITE, GO = b"HDSWG"
DEBUG = 0xF0  # only the virtual board knows it
RESEND = b"?"

# SLIP, from RFC 1055.
END, _ESCAPE = b"\xc0", b"\xdb"
_HEAD, _SEGMENT = struct.Struct("<BBII"), struct.Struct("<II")
_REPLY = re.compile(r"kbench-board: (([0-9a-f]{2}) ([a-z]+)((?: [0-9a-f]{8})*)) ([0-9a-f]{8})")


@dataclass(frozen=True)
class Reply:
    sequence: int  # that of the request, or 0 for news of the board's own
    word: str
    values: tuple[int, ...]


@dataclass(frozen=True)
class Request:
    sequence: int
    address: int
    payload: bytes


def frame(command: int, sequence: int, address: int, length: int, payload: bytes = b"") -> bytes:
    body = _HEAD.pack(command, sequence, address, length) + payload
    body += struct.pack("<I", zlib.crc32(body))
    return END + body.replace(_ESCAPE, b"\xdb\xdd").replace(END, b"\xdb\xdc") + END


def parse_frame(escaped: bytes) -> Request | None:
    """Of what lies between two END bytes. None if it is damaged."""
    whole = escaped.replace(b"\xdb\xdc", END).replace(b"\xdb\xdd", _ESCAPE)
    body, crc = whole[:-4], int.from_bytes(whole[-4:], "little")
    if len(body) < _HEAD.size or zlib.crc32(body) != crc:
        return None
    _, sequence, address, _ = _HEAD.unpack_from(body)
    return Request(sequence, address, body[_HEAD.size :])


def pack_segments(segments: Iterable[tuple[int, bytes]]) -> bytes:
    return b"".join(_SEGMENT.pack(address, len(data)) + data for address, data in segments)


def unpack_segments(payload: bytes) -> dict[int, bytes]:
    segments, at = {}, 0
    while at + _SEGMENT.size <= len(payload):
        address, size = _SEGMENT.unpack_from(payload, at)
        at += _SEGMENT.size + size
        segments[address] = payload[at - size : at]
    return segments


def reply_line(reply: Reply) -> str:
    text = " ".join([f"{reply.sequence:02x}", reply.word, *(f"{v:08x}" for v in reply.values)])
    return f"kbench-board: {text} {zlib.crc32(text.encode()):08x}"


def parse_reply(line: str) -> Reply | None:
    """None for any other line, and for a damaged reply."""
    found = _REPLY.search(line)
    if not found or zlib.crc32(found[1].encode()) != int(found[5], 16):
        return None
    return Reply(int(found[2], 16), found[3], tuple(int(word, 16) for word in found[4].split()))
