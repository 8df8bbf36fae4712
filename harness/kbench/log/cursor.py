"""Where the reading of a log stands: its last boot, and the table that is open."""

from kbench.log import grammar
from kbench.log.blocks import Boot, Log, Table, TagTotals
from kbench.log.grammar import Row
from kbench.log.lines import Excerpt


class Cursor:
    def __init__(self, excerpt: Excerpt) -> None:
        self.log = Log()
        self.suspects = excerpt.suspects
        self.table: Table | None = None
        self.totals: TagTotals | None = None
        self.strays: list[Row] = []  # numbered rows out of sequence: noise, or what follows a gap
        self.messages: list[str] = []  # since the last table, which may tell of a failure
        self.after_loss = excerpt.skips_start
        self.is_cut = False  # the line that is being read has no line end

    @property
    def boot(self) -> Boot:
        return self.log.boots[-1]

    def open_table(self, table: Table) -> Table:
        self.close_table()
        if self.boot.total is not None:  # the totals closed the run before
            self.log.boots.append(Boot())
        self.table, self.totals, self.after_loss = table, None, False
        self.boot.tables.append(table)
        self.boot.failure, self.messages = None, []
        return table

    def close_table(self) -> None:
        table, last = self.table, self.strays[-1] if self.strays else None
        # One row past a gap, at the very end, still shows that rows are missing.
        if table and table.is_numbered and last and grammar.BUILTIN_TAG.fullmatch(last.tag):
            table.is_broken_off |= (last.index or 0) > table.next_index
        self.table, self.strays = None, []

    def doubt(self, line: str) -> None:
        if self.table and line in self.suspects:
            self.table.doubts.append(self.suspects[line])
