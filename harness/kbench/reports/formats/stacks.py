"""An explained result for other profilers' viewers: as callgrind data, or as folded stacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from kbench.base.errors import InputError
from kbench.base.text import printable
from kbench.reports import summary
from kbench.result.call_graph import CallGraph, Place
from kbench.result.explanation import Explanation
from kbench.result.record import Result

_NO_FILE = "???"  # callgrind's own word

_Part = tuple[str | None, Explanation]  # with the name of its operator, if it is one's


def _parts(results: Mapping[str, Result], form: str) -> tuple[Result, list[_Part]]:
    """A caller's explanation includes its subgraph, so these count nothing twice."""
    if len(results) > 1:
        raise InputError(f"a {form} file holds one result, and {len(results)} were given; give one")
    [(label, result)] = results.items()
    if result.explanation:
        return result, [(None, result.explanation)]
    parts: list[_Part] = [(f"{o.op}#{o.index}", o.explanation) for o in result.ops if o.explanation]
    if not parts:
        raise InputError(f"{label} has no call stacks for --format {form}; measure with --explain")
    return result, parts


def format_folded(results: Mapping[str, Result]) -> str:
    """The format has no header, so the outermost frame names the measure."""
    result, parts = _parts(results, "folded")
    is_cut = result.program and result.program.is_timed_out
    root = result.measure.replace(" ", "_") + ("_until_timeout" if is_cut else "")
    folded: Counter[str] = Counter()
    for operator, why in parts:
        for stack in why.stacks:
            frames = filter(None, [root, operator, *stack.functions])
            folded[";".join(printable(frame).replace(";", ",") for frame in frames)] += stack.cycles
    return "".join(f"{frames} {cycles}\n" for frames, cycles in sorted(folded.items()))


def format_callgrind(results: Mapping[str, Result]) -> str:
    result, parts = _parts(results, "callgrind")
    total = sum(why.cycles for _, why in parts)
    counted = result.program.span if result.program else "the operators of one inference"
    notes = (f"desc: Note: {note}" for note in (summary.measure_sentence(result), *result.notes))
    lines = [
        "# callgrind format",
        "version: 1",
        "creator: kbench",
        f"cmd: {summary.title(result)}",
        f"desc: Counted: {counted}",
        *notes,
        "positions: line",
        f"events: {result.measure.title().replace(' ', '')}",
        f"summary: {total}",
        *_Profile(parts).lines(),
    ]
    return "".join(f"{printable(line)}\n" for line in lines)


def _graph(why: Explanation) -> CallGraph:
    """An older result has only each function's own count."""
    own = tuple(Place(name, "", 0, cycles) for name, cycles in why.functions.items())
    return why.call_graph or CallGraph(own, ())


class _Profile:
    def __init__(self, parts: list[_Part]) -> None:
        self._own: defaultdict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._inclusive: Counter[tuple[str, str]] = Counter()
        self._files: dict[str, str] = {}
        self._numbers: dict[str, int] = {}
        for operator, why in parts:
            graph = _graph(why)
            for place in graph.places:
                self._own[place.function][place.file, place.line] += place.cycles
                if place.file:
                    self._files.setdefault(place.function, place.file)
            for call in graph.calls:
                if caller := call.caller or operator:
                    self._calls[caller][call.callee] += call.count
                    self._inclusive[caller, call.callee] += call.cycles

    def lines(self) -> Iterator[str]:
        for function in {**self._own, **self._calls}:
            home = current = self._files.get(function, _NO_FILE)
            yield from ("", self._named("fl", home), self._named("fn", function))
            # The trace does not say which line made a call.
            for callee, count in self._calls.get(function, {}).items():
                yield self._named("cfi", self._files.get(callee, _NO_FILE))
                yield self._named("cfn", callee)
                yield from (f"calls={count} 0", f"0 {self._inclusive[function, callee]}")
            for (file, line), cycles in sorted(self._own.get(function, {}).items()):
                if (file or home) != current:
                    current = file or home
                    yield self._named("fi", current)
                yield f"{line} {cycles}"

    def _named(self, key: str, name: str) -> str:
        """With a number first, so that a name in brackets is not read as one."""
        return f"{key}=({self._numbers.setdefault(name, len(self._numbers) + 1)}) {name}"
