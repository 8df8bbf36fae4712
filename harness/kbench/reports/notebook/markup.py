"""Writes blocks as HTML for a notebook's cell, in which all their text stays plain.

Text keeps the notebook's colour, and every other colour is translucent, so that any theme suits.
Styles are inline and there is no script, since a notebook that is not trusted loses the rest.
"""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kbench.base.text import printable
from kbench.reports.blocks import Block, Cell, Column, Grid, Heading

_MOST_ROWS = 200  # a notebook stores what it shows
_RULE = "1px solid rgba(128,128,128,.4)"
_BAR = "rgba(66,133,244,.35)"
_ALERT = "border-left:4px solid #d9453d;background:rgba(217,69,61,.15);padding:2px 8px"
_TABLE = "border-collapse:collapse;table-layout:auto;color:inherit;margin:6px 0"


@dataclass(frozen=True)
class Alert:
    text: str


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Fold:
    """Closed until the reader opens it."""

    title: str
    blocks: Sequence["CellBlock"]


CellBlock = Block | Alert | Facts | Fold


def format_blocks(blocks: Iterable[CellBlock]) -> str:
    # Without these classes, MathJax would typeset what lies between two dollar signs in a name.
    opening = '<div class="kbench tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
    return f"{opening}{''.join(map(_block, blocks))}</div>"


def _text(text: str) -> str:
    return html.escape(printable(text))


def _block(block: CellBlock) -> str:
    match block:
        case str():
            return f'<p style="margin:4px 0">{_text(block)}</p>'
        case Heading():
            return f'<p style="margin:8px 0 4px;font-weight:bold">{_text(block.text)}</p>'
        case Alert():
            return f'<p style="margin:4px 0;{_ALERT}">{_text(block.text)}</p>'
        case Facts():
            left = 'style="text-align:left"'
            return _table(
                f"<tr><th {left}>{_text(label)}</th><td {left}>{_text(text)}</td></tr>"
                for label, text in block.pairs
            )
        case Fold():
            title = (
                f'<summary style="cursor:pointer;display:list-item">{_text(block.title)}</summary>'
            )
            return f"<details>{title}{''.join(map(_block, block.blocks))}</details>"
        case Grid():
            return _grid(block)


def _table(rows: Iterable[str]) -> str:
    return f'<table cellpadding="4" style="{_TABLE}">{"".join(rows)}</table>'


def _grid(grid: Grid) -> str:
    titles = "".join(
        f'<th style="{_alignment(column)};border-bottom:{_RULE}">{_text(column.title)}</th>'
        for column in grid.columns
    )
    rows = (f"<tr>{''.join(map(_cell, row, grid.columns))}</tr>" for row in grid.rows[:_MOST_ROWS])
    table = _table([f"<thead><tr>{titles}</tr></thead>", *rows])
    if len(grid.rows) > _MOST_ROWS:
        table += _block(f"These are the first {_MOST_ROWS} of {len(grid.rows):,} rows.")
    return table


def _alignment(column: Column) -> str:
    return f"text-align:{'right' if column.numeric else 'left'}"


def _cell(cell: Cell, column: Column) -> str:
    if not cell.text:
        return "<td></td>"
    style = _alignment(column)
    if cell.style == "nested":
        style += ";padding-left:24px"
    elif cell.style == "share" and cell.value:
        style += f";background:linear-gradient(90deg,{_BAR} {cell.value:.1%},transparent 0)"
    return f'<td style="{style}">{_text(cell.text)}</td>'
