"""Puts the rows of a table that was sorted in a spreadsheet back in the order of their numbers."""

import itertools

from kbench.log import tags
from kbench.log.grammar import Row


def unsorted(rows: list[Row], has_header: bool) -> list[Row | None] | None:
    """None unless `rows` are one table, out of order. A row that is missing is None."""
    numbers = [row.index or 0 for row in rows]
    descents = sum(a > b for a, b in itertools.pairwise(numbers))
    if not descents or len(set(numbers)) < len(rows) or max(numbers) >= 2 * len(rows):
        return None
    has_gaps = max(numbers) >= len(rows)
    # The end of one table and the start of the next go down once, too.
    if descents == 1 and (has_gaps or not has_header):
        return None
    if has_gaps and not all(tags.is_operator(row.tag.upper()) for row in rows):
        return None
    by_number = dict(zip(numbers, rows, strict=True))
    return [by_number.get(number) for number in range(max(numbers) + 1)]
