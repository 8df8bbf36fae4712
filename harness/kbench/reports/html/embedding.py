"""Puts data in a page, for `withData` of `templates/report/common.js` to read."""

import base64
import gzip

import msgspec
from markupsafe import Markup

from kbench.reports.blocks import Cell, Grid

_MOST_PLAIN = 16_000  # bytes; a browser reads plain data at once, and packed data a moment later


def embedded(data: object) -> Markup:
    """A script element that holds `data` as JSON, or as the base64 of that gzipped."""
    text = msgspec.json.encode(data)
    if len(text) > _MOST_PLAIN:
        kind, text = "gzip", base64.b64encode(gzip.compress(text, compresslevel=6, mtime=0))
    else:
        kind, text = "json", text.replace(b"<", rb"\u003c")  # so that no name ends the element
    return Markup(f'<script type="application/{kind}">{text.decode()}</script>')


def grid_data(grid: Grid, is_sortable: bool = True) -> object:
    """A cell is its text alone, or its fields up to the last that says anything."""

    def fields(cell: Cell) -> object:
        text, value, style, layer, link = cell
        if not (is_sortable or style == "share"):
            value = None
        if link or layer or style:
            return (text, value, style, layer, link)[: 5 if link else 4 if layer else 3]
        return text if value is None else (text, value)

    return {
        "columns": [{k: v for k, v in column._asdict().items() if v} for column in grid.columns],
        "rows": [list(map(fields, row)) for row in grid.rows],
    }
