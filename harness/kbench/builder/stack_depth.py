"""How deep an image's calls may take its stack, from the frames that the compiler gave them."""

import bisect
import graphlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kbench.builder.elf import Elf, Symbol
from kbench.builder.function_frames import Frame, read_frame
from kbench.builder.symbol_names import readable
from kbench.target.spec import Target

# musl's printf has a frame of 9 KB, and nearly all of TFLM can reach it, but only to complain.
_ONLY_FOR_MESSAGES = (
    "DebugLog",
    "DebugVsnprintf",
    "vsnprintf",
    "vfprintf",
    "printf_core",
    "fmt_fp",
)
_CALLED_BY_THE_HOST_OR_A_TRAP = ("kbench_start", "OnTrap", "ReportAgain")
# The runtimes' own functions recurse only over axes or subgraphs. These are mangled names.
_SHALLOW = re.compile(r"_ZN(6kbench11CombineAxis|6tflite(13reference_ops|21AllocationInfoBuilder))")


class Chain(NamedTuple):
    """Calls, one inside another."""

    depth: int = 0
    largest_frame: int = 0
    owner: int = 0  # the address of the function that has it


class CallGraph:
    def __init__(self, elf: Elf, target: Target) -> None:
        self._entry = elf.entry
        self._symbols = {
            s.address: s
            for s in elf.symbols()
            if s.is_function and s.size and s.name not in _ONLY_FOR_MESSAGES
        }
        self._starts = sorted(self._symbols)
        self._frames = {
            address: read_frame(elf.read(address, symbol.size), address, target.vlen // 8)
            for address, symbol in self._symbols.items()
        }
        if self._entry in self._frames:  # which sets the stack pointer, and has no frame
            self._frames[self._entry].size = 0
        self._calls = {a: self._owners(f.calls) for a, f in self._frames.items()}
        self._tail_calls = {a: self._owners(f.tail_calls) for a, f in self._frames.items()}
        self._callees = {a: self._calls[a] | self._tail_calls[a] for a in self._frames}
        self._order, self._recursive = _callees_first(self._callees)
        called, stored = set().union(*self._callees.values()), elf.stored_words()
        self._pointed_to = [
            address
            for address, symbol in self._symbols.items()
            if (address in stored or address not in called)
            and symbol.name not in _CALLED_BY_THE_HOST_OR_A_TRAP
        ]

    def unbounded(self) -> list[int]:
        """The functions whose use of the stack depends on their data."""
        return [
            address
            for address, frame in self._frames.items()
            if frame.is_dynamic
            or (address in self._recursive and not _SHALLOW.match(self._symbols[address].name))
        ]

    def name(self, function: int) -> str:
        return readable(self._symbols[function].name)

    def frame(self, function: int) -> Frame:
        return self._frames[function]

    def function_at(self, address: int) -> int | None:
        index = bisect.bisect_right(self._starts, address)
        symbol: Symbol | None = self._symbols[self._starts[index - 1]] if index else None
        return symbol.address if symbol and address < symbol.address + symbol.size else None

    def callers(self, function: int) -> set[int]:
        """All that reach it by direct calls, and itself."""
        found, added = set(), {function}
        while added:
            found |= added
            added = {a for a, callees in self._callees.items() if callees & added} - found
        return found

    def deepest(self, pointers: int) -> Chain:
        """From the entry, with at most that many calls through a pointer, and no recursion."""
        chains: dict[int, Chain] = {}
        for _ in range(pointers + 1):
            by_pointer = max((chains.get(a, Chain()) for a in self._pointed_to), default=Chain())
            chains = {}
            for function in self._order:
                chains[function] = self._chain(function, chains, by_pointer)
        return chains.get(self._entry, Chain())

    def _chain(self, function: int, chains: Mapping[int, Chain], by_pointer: Chain) -> Chain:
        def deepest_of(callees: set[int], has_pointer: bool) -> Chain:
            direct = (chains[callee] for callee in callees if callee in chains)
            return max((by_pointer if has_pointer else Chain(), *direct))

        frame = self._frames[function]
        inner = deepest_of(self._calls[function], None in frame.calls)
        largest = max((frame.size, function), (inner.largest_frame, inner.owner))
        after = deepest_of(self._tail_calls[function], None in frame.tail_calls)
        return max(Chain(frame.size + inner.depth, *largest), after)

    def _owners(self, addresses: Iterable[int | None]) -> set[int]:
        found = (self.function_at(address) for address in addresses if address is not None)
        return {function for function in found if function is not None}


def _callees_first(callees: Mapping[int, set[int]]) -> tuple[list[int], set[int]]:
    """An order of the functions, and those that are in a circle of calls."""
    graph = {function: set(each) for function, each in callees.items()}
    recursive: set[int] = set()
    while True:
        try:
            return list(graphlib.TopologicalSorter(graph).static_order()), recursive
        except graphlib.CycleError as error:
            circle = error.args[1]
            recursive.update(circle)
            graph[circle[1]].remove(circle[0])
