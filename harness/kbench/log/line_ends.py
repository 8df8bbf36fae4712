"""Damage at the ends of lines, where a number can lose digits and still be a number."""

import re
from collections.abc import Iterator

from kbench.log import grammar, tags

_LONGEST_ROW = 400  # with its prefixes
_MOST_TRIED = 500  # of a chunk's longest lines, before it is judged not to be wrapped
_SIGN_OF_ROW = re.compile(r'[A-Z]\d?"?[,;\t] ?"?\d| took ')
_DIGITS_ALONE = re.compile(r"\n(?=\d+(?:\n|$))")
_SHORT_ENDING = re.compile(r"\n\n([^\n]*\d)\n(?:([^\n]+)\n\n|\Z)")
_ENDING = re.compile(r"(?<=\d)\n+")


def _rows(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each row in `text` begins and ends, and its tag."""
    for found in grammar.LOG_ROW.finditer(text):
        yield found.start(), found.end(), found[1]
    if span := grammar.csv_span(text):
        yield span


def _joined(lines: list[str], at: int, width: int, is_wrapped: bool = False) -> int:
    """How many lines from `at` on are one row that was wrapped."""
    count, end = 1, at + 1
    if not _SIGN_OF_ROW.search("".join(lines[at : at + 2 + _LONGEST_ROW // 4 // width])):
        return count
    while end < len(lines) and len(lines[end - 1]) == width and (end - at) * width < _LONGEST_ROW:
        end += 1
        text = "".join(lines[at:end])
        rows, alone = list(_rows(text)), [tag for *_, tag in _rows(text[width:])]
        # A tail can be a row too: CONV_2D's after DEPTHWISE_, or row 0 after the 1 of row 10.
        is_longer = rows and alone and rows[0][0] < width and tags.is_builtin(rows[0][2])
        if alone and not (is_longer and (is_wrapped or rows[0][2] != alone[0])):
            break
        if any(start < width and stop > (end - at - 1) * width for start, stop, _ in rows):
            count = end - at
    return count


def unwrapped(lines: list[str], width: int, suspects: dict[str, str]) -> list[str] | None:
    """The lines with each row whole again, if they were wrapped at `width`."""
    full = [at for at, line in enumerate(lines) if len(line) == width]
    joins = [at for at in full[-_MOST_TRIED:] if _joined(lines, at, width) > 1]
    if not joins:
        return None
    after = lines[joins[0] + 1 : joins[0] + 3]
    if len(joins) == 1 and after[0].isdecimal() and not any(map(grammar.csv_row, after)):
        return None  # a number after the table may be the application's own
    found, position = [], 0
    for at in full:
        if at >= position and (count := _joined(lines, at, width, is_wrapped=True)) > 1:
            found += [*lines[position:at], "".join(lines[at : at + count])]
            position = at + count
            suspects[found[-1]] = (
                f"Lines were wrapped at {width} columns and have been joined again, so a number "
                "may be wrong; capture the log without wrapping."
            )
    return found + lines[position:]


def find_suspects(text: str, is_end: bool, suspects: dict[str, str]) -> None:
    """Adds the CSV rows whose line end is in doubt. CR LF is two line feeds in `text`."""
    for found in _DIGITS_ALONE.finditer(text):
        line = _line_before(text, found.start())
        if row := grammar.csv_row(line):
            suspects[line] = (
                f"A line of digits follows row {row.index}, so its number may be wrapped or "
                "broken, and read short; capture the log again."
            )
    if len(set(_ENDING.findall(text))) < 2:
        return
    for found in _SHORT_ENDING.finditer(text):
        before = _line_before(text, found.start())
        is_among_rows = (
            grammar.csv_row(found[2]) if found[2] else is_end and grammar.csv_row(before)
        )
        if is_among_rows and grammar.csv_row(found[1]) and grammar.MAY_MATTER.search(before):
            suspects[found[1]] = (
                "One row has lost part of its line end, and may have lost digits with it; "
                "capture the log again."
            )


def _line_before(text: str, end: int) -> str:
    return text[max(0, end - _LONGEST_ROW) : end].rstrip("\n").rpartition("\n")[2]
