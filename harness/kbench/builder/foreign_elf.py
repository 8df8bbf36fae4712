"""A program that kbench did not build, whose assembly may give its functions no type or size."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from elftools.elf.constants import SH_FLAGS

from kbench.base.errors import InputError
from kbench.builder.elf import Elf, Symbol
from kbench.builder.source_lines import DAMAGE, SourceLine
from kbench.builder.symbol_names import readable, unqualified

_CHOICES_NAMED = 4


def address_in(text: str) -> int | None:
    if not re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}|[0-9]{1,10}", text):
        return None
    return int(text, 16 if text[1:2] in ("x", "X") else 10)


class ForeignElf(Elf):
    """A label in code that no function covers is a function, which runs to the next symbol."""

    @cached_property
    def _code(self) -> list[range]:
        found = (s for s in self._sections if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)
        return [range(s["sh_addr"], s["sh_addr"] + s["sh_size"]) for s in found]

    def _read_symbols(self) -> list[Symbol]:
        named = [s for s in super()._read_symbols() if s.name[:1] not in "$."]
        sized = [range(s.address, s.address + s.size) for s in named if s.is_function and s.size]
        starts = sorted({s.address for s in named if s.is_place} | {c.stop for c in self._code})

        def completed(symbol: Symbol) -> Symbol:
            address = symbol.address
            is_label = symbol.is_place and not symbol.size and self._is_code(address)
            if not is_label or any(address in span for span in sized):
                return symbol
            end = starts[bisect_right(starts, address)]
            return symbol._replace(size=end - address, is_function=True)

        return [completed(symbol) for symbol in named]

    def source_lines(self, addresses: Iterable[int]) -> dict[int, SourceLine]:
        try:
            return super().source_lines(addresses)
        except DAMAGE as error:
            raise InputError(
                f"the debug information of {self.path} cannot be read; "
                "link it again without -gz, or remove it with strip --strip-debug"
            ) from error

    def _is_code(self, address: int) -> bool:
        return any(address in code for code in self._code)

    def code_address(self, flag: str, text: str) -> int:
        """Of an address, a symbol, or a C++ function by its name."""
        address = address_in(text)
        if address is None:
            address = self._address_of(flag, text)
        if address % 2 or not self._is_code(address):
            raise InputError(f"{flag} {text} is not in the program's code; name a function")
        return address

    def _address_of(self, flag: str, text: str) -> int:
        found = {s.address: s.name for s in self._symbols if s.name == text}
        if not found:
            names = {s: readable(s.name) for s in self._symbols if s.is_function}
            found = {s.address: s.name for s, name in names.items() if text in _spellings(name)}
            if not found:
                close = difflib.get_close_matches(text, names.values(), 1)
                cure = (
                    f"did you mean {close[0]}?"
                    if close
                    else "if it was inlined, mark it noinline; otherwise check it with nm"
                )
                raise InputError(f"{flag}: the program has no symbol {text!r}; {cure}")
        if len(found) > 1:
            choices = [f"{name} at {address:#x}" for address, name in sorted(found.items())]
            raise InputError(
                f"{flag} {text} fits {len(found):,} places ({', '.join(choices[:_CHOICES_NAMED])});"
                " give the address of one"
            )
        return next(iter(found))


def _spellings(name: str) -> set[str]:
    """GCC names a function that it has specialised `name.constprop.0`, or `name.isra.0`."""
    whole = re.sub(r"(\.(constprop|isra|lto_priv|llvm)\.\d+)+$", "", name)
    return {name, whole, unqualified(whole)}
