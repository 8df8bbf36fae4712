"""Finds which functions of each of the user's source files the linker kept."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from kbench.builder.elf import SYMBOL_ENTRY, Elf
from kbench.runtimes.sources import Unit

_LOCAL, _WEAK = 0, 2
_UNDEFINED = 0
_NO_TYPE, _FUNCTION = 0, 2
# They run whether or not anything uses the file.
_CONSTRUCTORS = ("_GLOBAL__sub_I", "__cxx_global_var_init", "_Z41__static_initialization")


@dataclass
class _Object:
    """Names of symbols."""

    code: set[str] = field(default_factory=set)
    exports: set[str] = field(default_factory=set)  # code or data, by which others reach it
    templates: set[str] = field(default_factory=set)  # code of which any file may have a copy
    needs: set[str] = field(default_factory=set)
    has_constructors: bool = False


def kept_functions(folder: Path, units: Iterable[Unit], elf: Elf) -> dict[str, tuple[str, ...]]:
    """Their symbols, by file. A file of data alone is left out, as is any that cannot be judged."""
    objects = {Path(unit.source).name: _read(folder / unit.object) for unit in units}
    needed = {name for each in objects.values() for name in each.needs}
    linked = {symbol.name for symbol in elf.symbols()}
    traceable = {symbol.name for symbol in elf.symbols() if symbol.is_function and symbol.size}
    found = {}
    for file, each in objects.items():
        lent = each.templates & needed
        # A local name may be another file's too, so it counts only if this file can be reached.
        is_reached = each.has_constructors or (each.exports | lent) & linked
        kept = (each.code | lent) & linked if is_reached else set()
        if (each.code or lent) and kept <= traceable:
            found[file] = tuple(sorted(kept))
    return found


def _read(path: Path) -> _Object:
    data, found = path.read_bytes(), _Object()
    if not data.startswith(b"\x7fELF"):  # with -flto
        return found
    sections = list(ELFFile(io.BytesIO(data)).iter_sections())
    found.has_constructors = any(section.name.startswith(".init_array") for section in sections)
    for table in (section for section in sections if section["sh_type"] == "SHT_SYMTAB"):
        names = sections[table["sh_link"]].data()
        for start, _, _, info, index in SYMBOL_ENTRY.iter_unpack(table.data()):
            name = names[start : names.find(b"\0", start)].decode(errors="replace")
            binding, kind = divmod(info, 16)
            flags = sections[index]["sh_flags"] if index < len(sections) else 0
            is_label = kind == _NO_TYPE and binding != _LOCAL  # assembly with no `.type`
            is_code = flags & SH_FLAGS.SHF_EXECINSTR and (kind == _FUNCTION or is_label)
            if index == _UNDEFINED:
                found.needs.add(name)
            elif flags & SH_FLAGS.SHF_GROUP and binding == _WEAK:
                found.templates.update([name] if is_code else [])
            else:
                found.exports.update([name] if binding != _LOCAL else [])
                found.code.update([name] if is_code and not name.startswith(_CONSTRUCTORS) else [])
    return found
