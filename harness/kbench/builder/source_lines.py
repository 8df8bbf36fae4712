"""Finds the source line of an address, in DWARF."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.dwarf.ranges import BaseAddressEntry

SourceLine = tuple[str, int]

_FIXED_ADVANCE_PC = 9  # pyelftools makes a row of it, which DWARF does not


def source_lines(dwarf: Any, addresses: Iterable[int]) -> dict[int, SourceLine]:
    """Of those addresses that have one. Only the units that hold any are read, to save time."""
    wanted = sorted(addresses)
    found: dict[int, SourceLine] = {}
    for unit in dwarf.iter_CUs():
        try:
            if any(_between(wanted, *span) for span in _spans(dwarf, unit)):
                for start, end, line in _rows(dwarf.line_program_for_CU(unit)):
                    found.update(dict.fromkeys(_between(wanted, start, end), line))
        except (DWARFError, ELFError, LookupError):  # its code then counts as having no lines
            continue
    return found


def _between(addresses: Sequence[int], start: int, end: int) -> Sequence[int]:
    return addresses[bisect_left(addresses, start) : bisect_left(addresses, end)]


def _spans(dwarf: Any, unit: Any) -> Iterator[tuple[int, int]]:
    attributes = unit.get_top_DIE().attributes
    base = attributes["DW_AT_low_pc"].value if "DW_AT_low_pc" in attributes else 0
    if high := attributes.get("DW_AT_high_pc"):
        yield base, high.value if high.form.startswith("DW_FORM_addr") else base + high.value
    elif ranges := attributes.get("DW_AT_ranges"):
        for entry in dwarf.range_lists().get_range_list_at_offset(ranges.value, unit):
            if isinstance(entry, BaseAddressEntry):
                base = entry.base_address
            else:
                origin = 0 if entry.is_absolute else base
                yield origin + entry.begin_offset, origin + entry.end_offset


def _rows(program: Any) -> Iterator[tuple[int, int, SourceLine]]:
    if program is None:
        return
    files = _files(program.header)
    last, is_discarded = None, False
    for entry in program.get_entries():
        if (row := entry.state) is None or entry.command == _FIXED_ADVANCE_PC:
            continue
        if last is None:
            # The linker moves what it discards to address 0, where it would cover real code.
            is_discarded = row.address == 0
        elif last.line and not is_discarded:
            yield last.address, row.address, (files[last.file], last.line)
        last = None if row.end_sequence else row


def _files(header: Any) -> dict[int, str]:
    """Paths from the folder that the compiler ran in, which is folder 0."""
    first = int(header.version < 5)
    folders = [b"", *header.include_directory[1 - first :]]
    paths = (posixpath.join(folders[file.dir_index], file.name) for file in header.file_entry)
    return {
        number: posixpath.normpath(path).decode(errors="replace")
        for number, path in enumerate(paths, first)
    }
