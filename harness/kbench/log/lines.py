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
from kbench.log import grammar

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

# Colours and cursor movements; colours whose escape byte a logger dropped; padding.
_DECORATION = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\[\d\d?(?:;\d\d?){0,4}m|[\0\ufeff]+")


@dataclass(frozen=True)
class Excerpt:
    """The lines of a log that may matter."""

    lines: list[str]
    skips_start: bool  # the log is so long that only its end was taken
    ends_in_mid_line: bool  # the last of `lines` has no line end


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
    decoder = codecs.getincrementaldecoder(_encoding(data[:_HEAD_BYTES]))(errors="replace")
    size, rest = 0, ""
    while data:
        size += len(data)
        check_size(size)
        text = rest + decoder.decode(data).replace("\r", "\n")
        end = text.rfind("\n") + 1
        rest = text[end:][-_LONGEST_LINE:]
        yield text[:end]
        data = stream.read(_CHUNK_BYTES)
    yield rest


def _split(chunk: str) -> Iterator[str]:
    if any(mark in chunk for mark in ("\x1b", "[0m", "\0", "\ufeff")):
        chunk = _DECORATION.sub("", chunk)
    return filter(None, chunk.split("\n"))


def read_lines(path: Path) -> Iterator[str]:
    """Every line that is not empty."""
    with path.open("rb") as stream:
        for chunk in _chunks(stream):
            yield from (line[-_LONGEST_LINE:] for line in _split(chunk))


def _what_matters(chunk: str) -> list[str]:
    lines = filter(grammar.MAY_MATTER.search, _split(chunk))
    sample = list(itertools.islice(lines, _NOISE_SAMPLE))
    sure = sum(1 for _ in filter(grammar.SURELY_MATTERS.search, sample))
    if len(sample) == _NOISE_SAMPLE and sure < _LEAST_SURE:
        lines, sample = filter(grammar.SURELY_MATTERS.search, _split(chunk)), []
    return [line[-_LONGEST_LINE:] for line in itertools.chain(sample, lines)]


def read_excerpt(stream: BinaryIO) -> Excerpt:
    """Spools the text, then works backwards until it has enough: the answer is at the end."""
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        spans = [(spool.tell(), spool.write(chunk.encode())) for chunk in _chunks(stream)]
        found: list[list[str]] = []
        count, in_block = 0, False
        while spans and (count < MAX_LINES or in_block):
            start, size = spans.pop()
            spool.seek(start)
            chunk = spool.read(size).decode()
            found.append(_what_matters(chunk))
            count += len(found[-1])
            # kbench's own report is summed, so it is of use only whole.
            in_block = _BLOCK_START not in chunk and (
                (in_block and count < _MAX_BLOCK_LINES) or _BLOCK_END in chunk
            )
    return Excerpt(
        [line for lines in reversed(found) for line in lines], bool(spans), bool(found[0])
    )
