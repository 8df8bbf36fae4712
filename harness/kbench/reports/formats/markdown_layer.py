"""One layer, whole, as Markdown."""

from kbench.reports import summary
from kbench.reports.blocks import Block, Heading, text_grid
from kbench.reports.formats.markdown import format_document
from kbench.reports.layer import Layer
from kbench.result.record import Result


def format_layer(result: Result, layer: Layer) -> str:
    blocks: list[Block] = [Heading(f"{layer.title} of {summary.title(result)}", level=2)]
    blocks += [summary.measure_sentence(result), *(f"Note: {note}" for note in result.notes)]
    facts = [*layer.facts, *summary.verdict_facts(result)]
    blocks.append(text_grid(("Figure", "Value"), facts, text_columns=2))
    for part in layer.parts:
        blocks += [Heading(part.title), part.grid, *filter(None, [part.caption])]
    return format_document([*blocks, *layer.missing])
