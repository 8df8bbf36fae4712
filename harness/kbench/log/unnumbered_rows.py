"""Gathers the rows of `Log()`, and of the ports' versions of it, into tables."""

import re

from kbench.log import grammar, ports, tags
from kbench.log.blocks import Table
from kbench.log.cursor import Cursor
from kbench.log.grammar import Row


class UnnumberedRows:
    def __init__(self, cursor: Cursor) -> None:
        self._at = cursor
        self._run_ticks: int | None = None  # of the inference whose rows come next

    def read(self, line: str) -> bool:
        """Whether the line is a row of `Log()` or a port's like of it, or several run together."""
        rows = list(grammar.LOG_ROW.finditer(line))
        if rows and len(rows) < line.count(" took "):
            self.table().rows.append(None)
        for found in rows:
            self._log_row(found)
        if rows:
            self._at.doubt(line)
            return True
        for pattern, measure in ports.ROWS:
            for found in pattern.finditer(line):
                rows.append(found)
                is_open = self._at.table is not None and self._at.table.measure == measure
                if tags.is_operator(found[1]) or is_open or "cycle_cnt" in line:
                    table = self.table()
                    table.measure = measure
                    table.rows.append(Row(found[1], int(found[2])))
            if rows:
                return True
        return False

    def table(self) -> Table:
        table = self._at.table
        if table is None or table.is_numbered:
            table = self._at.open_table(
                Table(is_numbered=False, start=None if self._at.after_loss else 0)
            )
        return table

    def own_timing(self, tag: str, ticks: int | None) -> None:
        """A benchmark's or an application's line about a whole run."""
        table = self._at.table
        self._run_ticks = ticks if tag.endswith("(1)") else None
        if table and not table.is_numbered and tag.endswith(")"):
            table.is_closed = True
            self._at.close_table()
        elif table and table.has_full_stops and not tags.TOTAL.fullmatch(tag):
            table.notes.append(f"A line on {tag} is not in the form of the rows, and was left out.")

    def _log_row(self, found: re.Match[str]) -> None:
        tag, ticks, milliseconds, full_stop = found.groups()
        table = self._at.table if self._at.table and not self._at.table.is_numbered else None
        is_like_the_rows = full_stop or (table and not table.has_full_stops)
        if tag.endswith(")") or not (is_like_the_rows or tags.is_operator(tag.upper())):
            self.own_timing(tag, int(ticks) if ticks.isdecimal() else None)
            return
        table = self.table()
        table.has_full_stops = bool(full_stop)
        if self._run_ticks:
            table.run_ticks, self._run_ticks = self._run_ticks, None
        if ticks.endswith("u"):  # printf took no argument for them, so they stand one place on
            ticks, table.ticks_from_ms = milliseconds, True
        is_lost = ticks.endswith("u")
        table.rows.append(
            Row(tag, 0, flaw=grammar.LOST_BY_PRINTF) if is_lost else Row(tag, int(ticks))
        )
