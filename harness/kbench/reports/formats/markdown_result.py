"""A result as Markdown."""

from collections.abc import Iterator

from kbench.reports import grids, summary, timeline
from kbench.reports.blocks import Cell, Column, Grid
from kbench.reports.escaping import markdown_cell
from kbench.result.record import Result


def format_markdown(label: str, result: Result) -> str:
    facts = [[Cell(name), Cell(text)] for name, text in [("Result", label), *summary.facts(result)]]
    blocks = [
        f"## {markdown_cell(summary.title(result))}",
        markdown_cell(summary.measure_sentence(result)),
        *(f"Note: {markdown_cell(note)}" for note in result.notes),
        "\n".join(_table(Grid([Column("Figure", False), Column("Value", False)], facts))),
    ]
    if not result.ops:
        blocks.append(timeline.NO_OPERATORS)
    else:
        blocks += ["### By type", "\n".join(_table(grids.type_grid(result)))]
    if result.ops_are_types:
        blocks.append(timeline.ONLY_TYPES)
    elif result.ops:
        blocks += ["### Operators", "\n".join(_table(grids.operator_grid(result)))]
        if any(op.children for op in result.ops):
            blocks.append(grids.NESTING)
    return "\n\n".join(blocks) + "\n"


def _table(grid: Grid) -> Iterator[str]:
    rows = [
        [column.title for column in grid.columns],
        ["---:" if column.numeric else "---" for column in grid.columns],
        *([markdown_cell(cell.text) for cell in row] for row in grid.rows),
    ]
    return (f"| {' | '.join(row)} |" for row in rows)
