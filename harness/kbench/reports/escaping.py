"""Keeps names from a model or a log from being read as markup."""

import re

from kbench.base.text import printable

# An underscore inside a word is not emphasis, so CONV_2D stays readable in the source.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_cell(text: str) -> str:
    """`text` on one line, which no spreadsheet takes for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def markdown_cell(text: str) -> str:
    """`text` as it must be written in a table cell, or within a line, to stay plain text."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
    # An empty comment keeps GitHub from making a mention, a reference or a link.
    return re.sub(r"[@#](?=\w)|:(?=//)|(?<=www)(?=\.)", r"\g<0><!---->", escaped)
