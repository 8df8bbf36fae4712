"""A simulator's dump of the log's buffer."""

import struct

import pytest

from kbench.log.memory_dump import DumpError, text_of_dump

TEXT = b"kbench: start\r\n"
BUFFER = struct.pack("<I", len(TEXT)) + TEXT + b"stale text..."


def in_hex(width):
    words = (BUFFER[at : at + width][::-1].hex() for at in range(0, len(BUFFER), width))
    return "\n".join(words).encode()


@pytest.mark.parametrize(
    "dump",
    [
        BUFFER,
        BUFFER[: 4 + len(TEXT)],
        in_hex(1),
        in_hex(4).upper(),
        b"// 0x00000000\r\n@40\r\n" + in_hex(16) + b"\r\n" + b"x" * 32,
    ],
)
def test_the_text_is_found_in_each_form(dump):
    assert text_of_dump(dump, len(BUFFER)) == TEXT


@pytest.mark.parametrize(
    ("dump", "words"),
    [
        (b"", "cut short"),
        (BUFFER[:10], "cut short at 10 bytes"),
        (TEXT, "does not begin with the log's length"),
        (struct.pack("<I", 1 << 31 | len(BUFFER) - 4) + BUFFER[4:], "console.size"),
    ],
)
def test_a_bad_dump_is_named(dump, words):
    with pytest.raises(DumpError, match=words):
        text_of_dump(dump, len(BUFFER))
