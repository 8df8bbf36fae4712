"""Small conversions of names and numbers to text."""

import re
import unicodedata
from collections.abc import Sequence


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def slug(text: str) -> str:
    """`text` reduced to what is safe in a file name, a define and a log line."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_-]+", "_", plain).strip("_-")[:48] or "model"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def first_few(items: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def count(value: float) -> str:
    """In full, since a rounded count cannot be checked against a log."""
    return f"{int(value):,}" if value == int(value) else f"{value:,.1f}"
