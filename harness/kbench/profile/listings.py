"""Lists the costliest loops of a trace, instruction by instruction."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kbench.builder.elf import Elf
from kbench.builder.source_lines import SourceLine
from kbench.profile.disassembly import Code, Disassembler
from kbench.profile.loops import innermost_loops
from kbench.profile.source_text import SourceText
from kbench.profile.spills import Spill, spills
from kbench.profile.trace import Tallies
from kbench.result.explanation import Instruction, Loop
from kbench.target.spec import Target

_MOST_LOOPS = 4
_LEAST_SHARE = 0.05  # of any but the costliest
_MOST_INSTRUCTIONS = 200  # of one loop
_STALL = "stall:"  # and its cause, as a key of the trace
_NO_FUNCTION = -1


class _Found(NamedTuple):
    cycles: int
    function: int
    first: int | None
    addresses: Sequence[int]


class Listings:
    def __init__(
        self, elf: Elf, target: Target, lines: Mapping[int, SourceLine], name: Callable[[int], str]
    ) -> None:
        self._disassembler = Disassembler(elf, target)
        self._lines, self._name = lines, name
        self._source = SourceText(elf, lines)
        self._sizes = elf.function_sizes()
        self._starts = sorted(self._sizes)

    def hot_loops(self, tallies: Tallies) -> tuple[Loop, ...]:
        cycles = tallies["pc"]
        functions: defaultdict[int, list[int]] = defaultdict(list)
        for pc in tallies["ran"]:
            functions[self._function_at(pc)].append(pc)
        found = [
            _Found(sum(cycles[pc] for pc in addresses), function, first, addresses)
            for function, executed in functions.items()
            for first, addresses in innermost_loops(self._code(executed)).items()
        ]
        found.sort(key=lambda each: (-each.cycles, each.addresses[0]))
        least = _LEAST_SHARE * cycles.total()
        kept = found[:1] + [each for each in found[1:_MOST_LOOPS] if each.cycles >= least]
        return tuple(self._listed(each, functions[each.function], tallies) for each in kept)

    def _function_at(self, pc: int) -> int:
        after = bisect_right(self._starts, pc)
        if after and pc - (start := self._starts[after - 1]) < self._sizes[start]:
            return start
        return _NO_FUNCTION

    def _code(self, addresses: Sequence[int]) -> dict[int, Code]:
        return {pc: self._disassembler.at(pc) for pc in addresses}

    def _listed(self, found: _Found, executed: Sequence[int], tallies: Tallies) -> Loop:
        # A prologue that ran before the trace began still says where the frame is.
        code, pc = self._code(executed), found.function
        while found.function != _NO_FUNCTION and pc < min(executed):
            code[pc] = self._disassembler.at(pc)
            pc += code[pc].length
        spilt = spills(code)
        costliest = sorted(found.addresses, key=lambda pc: -tallies["pc"][pc])
        shown = sorted(costliest[:_MOST_INSTRUCTIONS])
        lines = {self._lines[pc]: pc for pc in shown if pc in self._lines}
        texts = {"{}:{}".format(*line): self._source.at(pc, line) for line, pc in lines.items()}
        return Loop(
            function=self._name(found.function),
            cycles=found.cycles,
            passes=None if found.first is None else tallies["ran"][found.first],
            instructions=tuple(self._instruction(pc, spilt.get(pc), tallies) for pc in shown),
            omitted=len(costliest) - len(shown),
            source={place: text for place, text in texts.items() if text},
        )

    def _instruction(self, pc: int, spill: Spill | None, tallies: Tallies) -> Instruction:
        file, line = self._lines.get(pc, (None, None))
        waits = [(key, tally[pc]) for key, tally in tallies.items() if key.startswith(_STALL)]
        waits.sort(key=lambda wait: (-wait[1], wait[0]))
        return Instruction(
            address=pc,
            text=self._disassembler.at(pc).text,
            executions=tallies["ran"][pc],
            cycles=tallies["pc"][pc],
            stalls={key.removeprefix(_STALL): cycles for key, cycles in waits if cycles},
            file=file,
            line=line,
            spill=spill,
        )
