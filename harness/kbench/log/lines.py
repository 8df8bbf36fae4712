"""Turns the bytes of a capture, however it was saved, into lines. Memory stays bounded."""

import codecs
import itertools
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kbench.base.errors import InputError
from kbench.log import grammar, line_ends, ports

MAX_LOG_BYTES = 2**30
# Room for three inferences of the largest model. Only the last whole one is reported.
MAX_LINES = 310_000

_CHUNK_BYTES = 2**20
_HEAD_BYTES = 4096  # enough for the text to outweigh boot noise
_SPOOL_BYTES = 16 * _CHUNK_BYTES  # a longer log goes to disk
_MAX_BLOCK_LINES = 5 * MAX_LINES  # ends the search for a report's start that was lost
_NOISE_SAMPLE = 2000  # lines of a chunk, by which it is judged to be noise or not
_LEAST_SURE = _NOISE_SAMPLE // 4  # with fewer lines that surely matter, it is noise
_LONGEST_LINE = 1000  # anything longer is noise with, at most, something of use at its end
_BLOCK_START, _BLOCK_END = "kbench: begin ", "kbench: end "

# Colours and cursor movements; colours whose escape byte a logger dropped; byte-order marks.
_DECORATION = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\[\d\d?(?:;\d\d?){0,4}m|\ufeff+")
# A serial line gives a NUL for a byte that it could not read, which here may have been a digit.
_NUL_IN_NUMBER = re.compile(r"\d\0+(?:[\d\0]*$|\d* ticks)|(?:[,;\t]|took )\0+\d")
_ONE_BYTE_ROW = re.compile(rb"[A-Z]{2}[,;\t]\d|\d ticks|kbench: ")


@dataclass(frozen=True)
class Excerpt:
    """The lines of a log that may matter."""

    lines: list[str]
    skips_start: bool  # the log is so long that only its end was taken
    ends_in_mid_line: bool  # the last of `lines` has no line end
    suspects: dict[str, str]  # lines whose number may be wrong, each with the reason


def check_size(size: int) -> None:
    if size >= MAX_LOG_BYTES:
        raise InputError("the log is past the limit of 1 GiB; keep only its end")


def _encoding(head: bytes) -> str:
    """By where the zero bytes fall, since boot noise can look like a byte-order mark.

    Libraries believe such a mark, or take UTF-8 with stray zeros for UTF-16.
    """
    even, odd, pairs = head[::2].count(0), head[1::2].count(0), len(head) // 2
    if max(even, odd) > pairs // 2 and min(even, odd) <= max(even, odd) // 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _chunks(stream: BinaryIO) -> Iterator[str]:
    """Text in whole lines. Only the last chunk can end without a line end."""
    data = stream.read(_CHUNK_BYTES)
    encoding = _encoding(data[:_HEAD_BYTES])
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    size, rest = 0, ""
    while data:
        size += len(data)
        check_size(size)
        if encoding != "utf-8" and _ONE_BYTE_ROW.search(data):
            raise InputError(
                "part of the log could not be read: its encoding is UTF-16, but it has rows in "
                "UTF-8 too; save each capture in a file of its own"
            )
        text = rest + decoder.decode(data).replace("\r", "\n")
        end = text.rfind("\n") + 1
        rest = text[end:][-_LONGEST_LINE:]
        data = stream.read(_CHUNK_BYTES)
        yield text[:end] if data else text[:end] + rest


def _undecorated(chunk: str) -> str:
    is_decorated = any(mark in chunk for mark in ("\x1b", "[0m", "\ufeff"))
    return _DECORATION.sub("", chunk) if is_decorated else chunk


def _without_padding(chunk: str) -> str:
    """Drops each NUL but those that may stand for a digit."""
    if "\0" not in chunk:
        return chunk
    chunk = re.sub("\0+", "\0", chunk)
    if chunk.count("\0\n") > max(2, len(re.findall(r"[^\0\n]\n", chunk))):  # C strings, sent whole
        chunk = chunk.replace("\0\n", "\n")

    def is_damaged(line: str) -> bool:  # in UTF-16, every other byte is zero
        return 3 * line.count("\0") < len(line) and bool(_NUL_IN_NUMBER.search(line))

    lines = (line[-_LONGEST_LINE:] for line in chunk.split("\n"))
    return "\n".join(s if "\0" not in s or is_damaged(s) else s.replace("\0", "") for s in lines)


def read_lines(path: Path) -> Iterator[str]:
    """Every line that is not empty."""
    with path.open("rb") as stream:
        for chunk in _chunks(stream):
            lines = _undecorated(chunk).replace("\0", "").split("\n")
            yield from (line[-_LONGEST_LINE:] for line in lines if line)


def _sifted(lines: list[str]) -> list[str]:
    kept = filter(grammar.MAY_MATTER.search, lines)
    sample = list(itertools.islice(kept, _NOISE_SAMPLE))
    sure = sum(1 for _ in filter(grammar.SURELY_MATTERS.search, sample))
    if len(sample) == _NOISE_SAMPLE and sure < _LEAST_SURE:
        kept, sample = filter(grammar.SURELY_MATTERS.search, lines), []
    return [line[-_LONGEST_LINE:] for line in itertools.chain(sample, kept)]


def _what_matters(chunk: str, is_end: bool, suspects: dict[str, str]) -> list[str]:
    chunk = _without_padding(_undecorated(chunk))
    lines = list(filter(None, chunk.split("\n")))
    if ports.SILABS_COUNT in chunk:
        lines = list(ports.silabs_rows(lines))
    found = _sifted(lines)
    if not found:
        return found
    line_ends.find_suspects(chunk, is_end, suspects)
    # A banner that was not wrapped can be the longest line; a row's first piece may not matter.
    for width in sorted({max(map(len, lines)), max(map(len, found))}, reverse=True):
        if whole := line_ends.unwrapped(lines, width, suspects):
            return _sifted(whole)
    return found


def read_excerpt(stream: BinaryIO) -> Excerpt:
    """Spools the text, then works backwards until it has enough: the answer is at the end."""
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        spans = [(spool.tell(), spool.write(chunk.encode())) for chunk in _chunks(stream)]
        found: list[list[str]] = []
        suspects: dict[str, str] = {}
        count, in_block, ends_in_mid_line = 0, False, False
        while spans and (count < MAX_LINES or in_block):
            start, size = spans.pop()
            spool.seek(start)
            chunk = spool.read(size).decode()
            found.append(_what_matters(chunk, not found, suspects))
            if len(found) == 1 and found[0]:
                rest = _without_padding(_undecorated(chunk.rpartition("\n")[2]))
                ends_in_mid_line = bool(rest) and found[0][-1].endswith(rest)
            count += len(found[-1])
            # kbench's own report is summed, so it is of use only whole.
            in_block = _BLOCK_START not in chunk and (
                (in_block and count < _MAX_BLOCK_LINES) or _BLOCK_END in chunk
            )
    kept = [line for lines in reversed(found) for line in lines]
    return Excerpt(kept, bool(spans), ends_in_mid_line, suspects)
