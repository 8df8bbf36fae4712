"""What kbench reads from a linked image."""

import io
import struct
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.builder.source_lines import SourceLine, source_lines
from kbench.builder.symbol_names import readable
from kbench.target.spec import Region

_MAX_ELF_BYTES = 2**30
# Elf32_Sym: its name's offset, value, size, binding and type, and section.
SYMBOL_ENTRY = struct.Struct("<IIIBxH")
_STT_FUNC = 2


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    is_function: bool
    is_place: bool = True  # in memory, unlike a file's name, a constant or a debugging label


class Elf:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._file = ELFFile(io.BytesIO(read_limited(path, "image", _MAX_ELF_BYTES)))
            self._sections = list(self._file.iter_sections())
            self._loaded = list(self._file.iter_segments("PT_LOAD"))
        except ELFError as error:
            raise InputError(f"{path} is not a whole ELF file; build it again") from error

    @property
    def entry(self) -> int:
        return int(self._file["e_entry"])

    @property
    def is_rv32(self) -> bool:
        return (self._file["e_machine"], self._file.elfclass) == ("EM_RISCV", 32)

    def segments(self, by: Literal["p_paddr", "p_vaddr"] = "p_paddr") -> list[tuple[int, bytes]]:
        """What a loader must write, and where. Loaders differ in which address they go by."""
        loaded = (s for s in self._loaded if s["p_filesz"])
        return [(segment[by], segment.data()) for segment in loaded]

    def section_sizes(self) -> dict[str, int]:
        """Weights that are spread have a section in each region, and count as one."""
        sizes: dict[str, int] = {}
        for section in self._sections:
            is_marker = section.name.startswith(".data_source.")  # budgeted with .data's image
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and not is_marker:
                name = ".weights" if section.name.startswith(".weights.") else section.name
                sizes[name] = sizes.get(name, 0) + section["sh_size"]
        return sizes

    def section_span(self, name: str) -> range:
        found = (section for section in self._sections if section.name == name)
        return next((range(s["sh_addr"], s["sh_addr"] + s["sh_size"]) for s in found), range(0))

    def code(self) -> list[bytes]:
        return [s.data() for s in self._sections if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR]

    def read(self, address: int, size: int) -> bytes:
        """As much of that range as one section of the file holds."""
        for start, _, data in self._contents:
            if 0 <= address - start < len(data):
                return data[address - start : address - start + size]
        return b""

    def stored_words(self) -> set[int]:
        """Those of the constants and variables, where tables of functions lie."""
        tables = (data for _, name, data in self._contents if name in (".rodata", ".data"))
        return {w for data in tables for (w,) in struct.iter_unpack("<I", data[: len(data) & ~3])}

    @cached_property
    def _contents(self) -> list[tuple[int, str, bytes]]:
        return [
            (section["sh_addr"], section.name, section.data())
            for section in self._sections
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOBITS"
        ]

    def occupied(self) -> list[tuple[int, int]]:
        """The start and end of each range that the image is loaded to or runs in."""
        ranges = [
            (section["sh_addr"], section["sh_size"])
            for section in self._sections
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
        ]
        ranges += [(s["p_paddr"], s["p_filesz"]) for s in self._loaded]
        return [(start, start + size) for start, size in ranges if size]

    def flat_image(self, region: Region) -> bytes:
        """What a loader must put at the start of `region`."""
        image = bytearray()
        for address, data in self.segments():
            if 0 <= (start := address - region.origin) < region.size:
                image += bytes(max(0, start - len(image)))
                image[start : start + len(data)] = data
        return bytes(image)

    def symbols(self) -> list[Symbol]:
        return self._symbols

    @cached_property
    def _symbols(self) -> list[Symbol]:
        return self._read_symbols()

    def _read_symbols(self) -> list[Symbol]:
        """Unpacked here, since pyelftools takes half a second over an image's local labels."""
        found = []
        in_memory = {n for n, s in enumerate(self._sections) if s["sh_flags"] & SH_FLAGS.SHF_ALLOC}
        for section in self._sections:
            if isinstance(section, SymbolTableSection):
                names, table = section.stringtable.data(), section.data()
                whole = table[: len(table) - len(table) % SYMBOL_ENTRY.size]
                for start, address, size, info, home in SYMBOL_ENTRY.iter_unpack(whole):
                    if names.startswith(b".L", start):  # nine in ten, and only for the linker
                        continue
                    name = names[start : names.find(b"\0", start)].decode(errors="replace")
                    is_function, is_place = info & 0xF == _STT_FUNC, home in in_memory
                    found.append(Symbol(name, address, size, is_function, is_place))
        return found

    def symbol(self, name: str) -> Symbol:
        for symbol in self._symbols:
            if symbol.name == name:
                return symbol
        raise InputError(f"{self._path} has no symbol {name}; build it again, and do not strip it")

    def functions_at(self, *addresses: int) -> list[str | None]:
        functions = [symbol for symbol in self._symbols if symbol.is_function]
        return [
            next((readable(f.name) for f in functions if 0 <= address - f.address < f.size), None)
            for address in addresses
        ]

    @property
    def path(self) -> Path:
        return self._path

    @cached_property
    def dwarf(self) -> Any:
        """pyelftools' view of the debug information, or None."""
        if not self._file.has_section(".debug_info"):
            return None
        return self._file.get_dwarf_info(relocate_dwarf_sections=False)

    def source_lines(self, addresses: Iterable[int]) -> dict[int, SourceLine]:
        return source_lines(self.dwarf, addresses, self.function_sizes()) if self.dwarf else {}

    def function_sizes(self) -> dict[int, int]:
        """By address."""
        return {s.address: s.size for s in self._symbols if s.is_function and s.size}
