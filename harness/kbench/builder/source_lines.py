"""Finds the source line of an address, in DWARF."""

import posixpath
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.dwarf.ranges import BaseAddressEntry

SourceLine = tuple[str, int]
_Row = tuple[int, int, SourceLine]  # with the start and end of its code

_FIXED_ADVANCE_PC = 9  # pyelftools makes a row of it, which DWARF does not
# What pyelftools raises. A unit with any counts as having no information.
DAMAGE = (DWARFError, ELFError, LookupError, AssertionError, AttributeError, TypeError)


def source_lines(
    dwarf: Any, addresses: Iterable[int], functions: Mapping[int, int]
) -> dict[int, SourceLine]:
    """Of those addresses that have one. Code that was merged from several has the nearest.

    `functions` has the size of each, by its address.
    """
    wanted = sorted(addresses)
    found: dict[int, SourceLine] = {}
    for unit, held in units_holding(dwarf, wanted):
        with suppress(*DAMAGE):
            for rows in _sequences(dwarf.line_program_for_CU(unit)):
                if not _is_discarded(rows, functions):
                    for start, end, line in _filled(rows, functions):
                        found.update(dict.fromkeys(between(held, start, end), line))
    return found


def _is_discarded(rows: Sequence[_Row], functions: Mapping[int, int]) -> bool:
    """The linker moves what it discards to address 0. Real code there fits its symbols."""
    if rows[0][0]:
        return False
    end, starts = rows[-1][1], {start for start, _, _ in rows}
    covered = [start for start in functions if start < end]
    ends = {start + functions[start] for start in covered}
    return not (0 in covered and end == max(ends) and starts.issuperset(covered))


def units_holding(dwarf: Any, addresses: Sequence[int]) -> Iterator[tuple[Any, list[int]]]:
    """Each with those of the sorted addresses that it holds. Reading the others would be slow."""
    for unit in dwarf.iter_CUs():
        with suppress(*DAMAGE):
            ranges = spans(dwarf, unit.get_top_DIE())
            if held := sorted({pc for span in ranges for pc in between(addresses, *span)}):
                yield unit, held


def between(addresses: Sequence[int], start: int, end: int) -> Sequence[int]:
    return addresses[bisect_left(addresses, start) : bisect_left(addresses, end)]


def spans(dwarf: Any, entry: Any) -> Iterator[tuple[int, int]]:
    """The code of a unit, a function or an inlined call."""
    attributes = entry.attributes
    if (low := attributes.get("DW_AT_low_pc")) and (high := attributes.get("DW_AT_high_pc")):
        yield low.value, high.value + (0 if high.form.startswith("DW_FORM_addr") else low.value)
    elif ranges := attributes.get("DW_AT_ranges"):
        low = entry.cu.get_top_DIE().attributes.get("DW_AT_low_pc")
        base = low.value if low else 0
        for item in dwarf.range_lists().get_range_list_at_offset(ranges.value, entry.cu):
            if isinstance(item, BaseAddressEntry):
                base = item.base_address
            else:
                origin = 0 if item.is_absolute else base
                yield origin + item.begin_offset, origin + item.end_offset


def _sequences(program: Any) -> Iterator[list[_Row]]:
    """The rows of each unbroken run of code. Line 0 stands for none."""
    if program is None:
        return
    files = _files(program.header)
    rows: list[_Row] = []
    last = None
    for entry in program.get_entries():
        if (row := entry.state) is None or entry.command == _FIXED_ADVANCE_PC:
            continue
        if last is None:
            rows = []
        elif last.address < row.address:
            rows.append((last.address, row.address, (files[last.file], last.line)))
        last = None if row.end_sequence else row
        if row.end_sequence and rows:
            yield rows


def _filled(rows: Sequence[_Row], function_starts: Container[int]) -> Iterator[_Row]:
    """A gap is shared between the lines on either side, if they are of the same function."""
    runs = [list(run) for _, run in groupby(rows, key=lambda row: not row[2][1])]
    for at, run in enumerate(runs):
        (start, _, (_, number)), end = run[0], run[-1][1]
        if number:
            yield from run
            continue
        before = runs[at - 1][-1][2] if at and start not in function_starts else None
        after = runs[at + 1][0][2] if at + 1 < len(runs) and end not in function_starts else None
        middle = (start + end) // 2 if before and after else end if before else start
        if before:
            yield start, middle, before
        if after:
            yield middle, end, after


def _files(header: Any) -> dict[int, str]:
    """Paths from the folder that the compiler ran in, which is folder 0."""
    first = int(header.version < 5)
    folders = [b"", *header.include_directory[1 - first :]]
    paths = (posixpath.join(folders[file.dir_index], file.name) for file in header.file_entry)
    return {
        number: posixpath.normpath(path).decode(errors="replace")
        for number, path in enumerate(paths, first)
    }
