"""Reads the text of a source line, if the file is still as the compiler saw it."""

import os
from collections.abc import Iterable
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.builder.elf import Elf
from kbench.builder.source_lines import SourceLine, units_holding

_MAX_FILE_BYTES = 16 << 20
_MAX_LINE_LENGTH = 160


class SourceText:
    def __init__(self, elf: Elf, addresses: Iterable[int]) -> None:
        self._elf_path = elf.path
        self._folders: dict[int, Path] = {}
        self._files: dict[Path, list[bytes]] = {}
        for unit, held in units_holding(elf.dwarf, sorted(addresses)) if elf.dwarf else ():
            named = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
            folder = os.fsdecode(named.value) if named and isinstance(named.value, bytes) else ""
            self._folders.update(dict.fromkeys(held, elf.path.parent / folder))

    def at(self, address: int, line: SourceLine) -> str:
        """Empty if it cannot be read."""
        file, number = line
        path = self._folders.get(address, self._elf_path.parent) / file
        if path not in self._files:
            self._files[path] = self._read(path)
        text = b"".join(self._files[path][number - 1 : number])
        return " ".join(text.decode("utf-8-sig", "replace").split())[:_MAX_LINE_LENGTH]

    def _read(self, path: Path) -> list[bytes]:
        try:
            # After an edit, the numbers may point at other lines.
            if path.is_file() and path.stat().st_mtime <= self._elf_path.stat().st_mtime:
                return read_limited(path, "source file", _MAX_FILE_BYTES).splitlines()
        except (OSError, InputError):
            pass
        return []
