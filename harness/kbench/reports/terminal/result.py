"""A whole result, as a pipe or --all gets it. It is laid out for 80 columns, the summary last."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from kbench.base.text import printable
from kbench.reports import grids, summary
from kbench.reports.blocks import Grid
from kbench.reports.terminal.explanation import explanation_lines
from kbench.reports.terminal.floors import floor_lines
from kbench.reports.terminal.operators import MIN_WIDTH, operator_lines
from kbench.reports.terminal.table import Overflow, fit
from kbench.result.record import Result

_OUTPUT_STYLES = {"match": "green", "mismatch": "bold red", "unchecked": "yellow"}


def _pointers(result: Result) -> list[str]:
    """Not notes, which a comparison with an earlier baseline would list as new."""
    is_kelvin = result.setup and result.setup.target.core_traits.has_kelvin_simd
    if is_kelvin and result.runner == "renode":
        return ["For Kelvin's cycles and its SIMD, use --target kelvin-timed."]
    return []


def print_result(result: Result, console: Console) -> None:
    width = max(console.width, MIN_WIDTH)
    lines = [Text(printable(summary.title(result)), "bold")]
    if result.ops:
        lines += operator_lines(result.inference, width, console.options.ascii_only)
        if any(op.counters for op in result.ops):
            lines += counter_lines(grids.counter_grid(result), width)
        lines += floor_lines(result, width)
    lines += explanation_lines(result, width)
    lines += [Text(), *fact_lines(summary.facts(result), width, result.outputs), Text()]
    lines += closing_lines(result, width)
    console.print(Text("\n").join(lines), soft_wrap=True)


def closing_lines(result: Result, width: int) -> Iterator[Text]:
    """What the counts are, and every note on them."""
    for sentence in (summary.measure_sentence(result), *result.notes, *_pointers(result)):
        yield from (Text(line, "dim") for line in textwrap.wrap(printable(sentence), width))


def counter_lines(grid: Grid, width: int) -> Iterator[Text]:
    yield from (Text(), Text("Counters", "bold"))
    yield from fit(grid, width, gap=2, overflow=Overflow.ABOVE, min_text_width=10).table(grid)


def fact_lines(facts: Sequence[tuple[str, str]], width: int, outputs: str) -> Iterator[Text]:
    """`outputs` is the verdict on them, which colours their line."""
    indent = max(len(label) for label, _ in facts) + 2
    for label, text in facts:
        # Keep each figure beside its name, and a path in one piece so that it can be copied.
        glued = re.sub(r"(?<=[a-z]) (?=[\d,.]+(,|$))", "\0", printable(text))
        parts = [glued] if label == "Log" else textwrap.wrap(glued, width - indent)
        style = {"Outputs": _OUTPUT_STYLES[outputs], "Failed": "bold red"}.get(label, "")
        for number, part in enumerate(parts):
            head = "" if number else printable(label)
            yield Text.assemble((head.ljust(indent), "bold"), (part.replace("\0", " "), style))
