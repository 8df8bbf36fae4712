"""Keeps names from a model or a log from being read as markup."""

import math
import re
from collections.abc import Iterable

from kbench.base.text import printable

# An underscore inside a word is not emphasis, so CONV_2D stays readable in the source.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Where the comma is the decimal sign, a spreadsheet splits at every semicolon, quoted or not.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+@-])')


def csv_cell(text: str) -> str:
    """`text` on one line, which no spreadsheet takes for a formula."""
    return _FORMULA_START.sub("'", printable(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Every CSV is written here, since `csv.writer` leaves a semicolon unquoted."""
    return "".join(",".join(map(_csv_field, row)) + "\n" for row in rows)


def _csv_field(cell: object) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or (isinstance(cell, float) and math.isnan(cell)) else str(cell)
    text = csv_cell(cell)
    return '"' + text.replace('"', '""') + '"' if re.search('[,;"]', text) else text


def markdown_cell(text: str) -> str:
    """`text` as it must be written in a table cell, or within a line, to stay plain text."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
    # An empty comment keeps GitHub from making a mention, a reference or a link.
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=www)(?=\.)", r"\g<0><!---->", escaped)
