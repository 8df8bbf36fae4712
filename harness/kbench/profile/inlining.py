"""Puts the functions that the compiler inlined back into call stacks, from DWARF."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from kbench.builder.elf import Elf
from kbench.builder.source_lines import DAMAGE, between, spans, units_holding
from kbench.builder.symbol_names import readable
from kbench.profile.trace import shared_depth
from kbench.result.explanation import Stack

# From the outermost, each call's return address, or 0, and its function; then an instruction.
Place = tuple[tuple[int, ...], int]

_INLINED = "DW_TAG_inlined_subroutine"
_ORIGINS = ("DW_AT_abstract_origin", "DW_AT_specification")
_MOST_ORIGINS = 4  # a copy refers to a definition, and that to a declaration


def code_addresses(places: Iterable[Place]) -> set[int]:
    """Of each instruction, and within each call that led to it."""
    return {address for place in places for address in _addresses(place)}


def _addresses(place: Place) -> list[int]:
    """Where each function of the stack is. -1 is unknown."""
    path, pc = place
    return [*(returns_to - 1 for returns_to in path[2::2]), pc]


def inlined_functions(elf: Elf, addresses: Iterable[int]) -> dict[int, list[str]]:
    """The outermost first, for those addresses that lie in any."""
    found: defaultdict[int, list[str]] = defaultdict(list)
    unread = elf.function_sizes()
    for unit, held in units_holding(elf.dwarf, sorted(addresses)) if elf.dwarf else ():
        with suppress(*DAMAGE):
            for entry, inside in _inlined_calls(elf.dwarf, unit, held, unread):
                name = _name(entry)
                for address in inside:
                    found[address].append(name)
    return dict(found)


def _inlined_calls(
    dwarf: Any, unit: Any, addresses: Sequence[int], unread: dict[int, int]
) -> Iterator[tuple[Any, set[int]]]:
    """Each before those inside it. Several units may describe one function, which is read once."""
    is_wanted = False
    for entry in unit.iter_DIEs():
        if entry.tag == "DW_TAG_subprogram" and (code := list(spans(dwarf, entry))):
            # The linker moves what it discards to address 0, where it would cover real code.
            start, end = code[0]
            is_wanted = start in unread and (start > 0 or end == unread[0])
            if is_wanted:
                del unread[start]
        elif entry.tag == _INLINED and is_wanted:
            inside = {pc for span in spans(dwarf, entry) for pc in between(addresses, *span)}
            if inside:
                yield entry, inside


def _name(entry: Any) -> str:
    plain = "(no symbol)"
    for _ in range(_MOST_ORIGINS):
        if mangled := entry.attributes.get("DW_AT_linkage_name"):
            return _readable(mangled.value)
        if named := entry.attributes.get("DW_AT_name"):
            plain = named.value.decode(errors="replace")
        if not (origin := next((key for key in _ORIGINS if key in entry.attributes), None)):
            break
        entry = entry.get_DIE_from_attribute(origin)
    return plain


@cache
def _readable(symbol: bytes) -> str:
    return readable(symbol.decode(errors="replace"))


def stacks_with_inlined(
    places: Mapping[Place, int], name: Callable[[int], str], inlined: Mapping[int, Sequence[str]]
) -> tuple[Stack, ...]:
    """They start at the innermost called function that was there all the while."""
    outer = shared_depth({path[1::2] for path, _ in places})
    stacks: Counter[tuple[tuple[str, ...], tuple[int, ...]]] = Counter()
    for place, cycles in places.items():
        names: list[str] = []
        positions: list[int] = []
        for function, address in list(zip(place[0][1::2], _addresses(place), strict=True))[outer:]:
            names.append(name(function))
            inside = inlined.get(address, ())
            positions += range(len(names), len(names) + len(inside))
            names += inside
        stacks[tuple(names), tuple(positions)] += cycles
    return tuple(Stack(names, cycles, at) for (names, at), cycles in stacks.most_common())
