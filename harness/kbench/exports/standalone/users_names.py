"""Finds the global names that the user's kernels define, so that they too can carry the model's."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kbench.base import progress

# The outermost name in a C++ symbol: of a namespace, a class, a function or a variable.
_MANGLED = re.compile(r"_Z(?:T[VIS]|GV)?Z?(?:N[rVKRO]*)?L?(\d+)(.*)")
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_INCLUDE = re.compile(rb"^\s*#\s*include.*", re.MULTILINE)
_STRING = re.compile(rb'"(?:[^"\\\n]|\\.)*"')
_WORD = re.compile(rb"\b(?:__builtin_)?(\w+)")


def names_to_prefix(
    name: str, objects: Iterable[Path], users: Mapping[str, bytes], ours: Mapping[str, bytes]
) -> set[str]:
    """A macro renames them. It misses a name in inline assembly, and must not catch one of ours."""
    found = {outermost for path in objects for outermost in _defined(path)}
    found = {each for each in found if not each.startswith(f"{name}_")}
    strings = b" ".join(b" ".join(_STRING.findall(_code(text))) for text in users.values())
    words = {w.decode() for t in (strings, *map(_code, ours.values())) for w in _WORD.findall(t)}
    replaced = {each for each in found if any(_is_weak_in(each, t) for t in ours.values())}
    if left := sorted((found & words) - replaced):
        progress.warn(
            f"{', '.join(left)} in your kernels cannot be given the prefix {name}_, and may clash "
            "with another export's; make each static, or put it in the namespace kbench"
        )
    return found - set(left)


def _code(text: bytes) -> bytes:
    return _INCLUDE.sub(b"", _COMMENT.sub(b"", text))


def _is_weak_in(function: str, text: bytes) -> bool:
    """The user may replace one of the maths library's."""
    return bool(re.search(rb"^KBENCH_MATHS \w+ %s\(" % re.escape(function.encode()), text, re.M))


def _defined(path: Path) -> Iterator[str]:
    data = path.read_bytes()
    if not data.startswith(b"\x7fELF"):  # with -flto
        return
    table = ELFFile(io.BytesIO(data)).get_section_by_name(".symtab")
    for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
        if symbol["st_info"]["bind"] == "STB_LOCAL" or symbol["st_shndx"] == "SHN_UNDEF":
            continue
        mangled = _MANGLED.match(symbol.name)
        found = mangled[2][: int(mangled[1])] if mangled else symbol.name
        if re.fullmatch(r"(?!_[_A-Z])[A-Za-z_]\w*", found, re.ASCII):  # the others are reserved
            yield found
