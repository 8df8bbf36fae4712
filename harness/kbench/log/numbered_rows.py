"""Gathers the rows of `LogCsv()` into tables, by their numbers."""

from kbench.log import grammar, row_order
from kbench.log.blocks import Table
from kbench.log.columns import Columns
from kbench.log.cursor import Cursor
from kbench.log.grammar import Row
from kbench.log.inference import NO_LINE_END
from kbench.log.lines import MAX_LINES


class NumberedRows:
    def __init__(self, cursor: Cursor) -> None:
        self._at = cursor
        self._missing = 0
        self._columns: Columns | None = None
        self._sheet: list[Row] = []  # the rows since the last header, as they came
        self._sheet_start: Table | None = None  # the table that the header opened
        self._sheet_doubts: list[str] = []

    def read(self, line: str) -> bool:
        """Whether the line is a row."""
        if not (row := self._row_in(line)):
            return False
        self._sheet.append(row)
        self._add(row)
        if line in self._at.suspects:
            self._sheet_doubts.append(self._at.suspects[line])
            self._at.doubt(line)
        return True

    def _row_in(self, line: str) -> Row | None:
        if self._columns is None:
            return grammar.csv_row(line) or grammar.scientific_row(line, len(self._sheet))
        return None if self._at.totals else self._columns.row(line, len(self._sheet))

    def header(self, columns: Columns | None) -> None:
        self.end_sheet()
        self._columns = columns
        table = Table(is_numbered=True, start=0, measure=columns.measure if columns else None)
        self._sheet_start = self._at.open_table(table)

    def end_sheet(self) -> None:
        """Rows out of order have by now made several broken tables, where they may be one."""
        self._at.close_table()
        first, tables = self._sheet_start, self._at.boot.tables
        if rows := row_order.unsorted(self._sheet, has_header=first is not None):
            while tables and tables[-1].is_numbered and tables.pop() is not first:
                pass
            measure = first.measure if first else None
            table = Table(True, 0, rows, measure=measure, doubts=self._sheet_doubts)
            table.notes.append("The rows were out of order, and were put back by their numbers.")
            if self._at.is_cut:
                table.doubts.append(NO_LINE_END)
            tables.append(table)
        self._sheet, self._sheet_start, self._sheet_doubts = [], None, []

    def _add(self, row: Row) -> None:
        table = self._at.table
        if table and table.is_numbered and row.index == table.next_index:
            self._at.strays.clear()
            table.rows.append(row)
            table.ends_in_mid_line = self._at.is_cut
            return
        if table and table.rows[-1:] == [None] and row.index == table.next_index - 1:
            table.rows[-1] = row  # what looked like its remains was noise
            return
        if self._at.strays and row.index != (self._at.strays[-1].index or 0) + 1:
            self._at.strays.clear()
        self._at.strays.append(row)
        if len(self._at.strays) > 1:  # two in sequence are no accident
            self._adopt_strays()

    def _adopt_strays(self) -> None:
        rows, self._at.strays, table = self._at.strays, [], self._at.table
        first = rows[0].index or 0
        gap = first - table.next_index if table and table.is_numbered else -1
        if table and gap > 0 and len(table.rows) + gap < MAX_LINES and self._may_be_missing(gap):
            table.rows += [None] * gap
        else:
            if table and gap > 0:
                table.is_broken_off = True
            table = self._at.open_table(Table(is_numbered=True, start=first))
        table.rows += rows
        table.ends_in_mid_line = self._at.is_cut

    def _may_be_missing(self, gap: int) -> bool:
        """Keeps a short log of wild numbers from standing for millions of rows."""
        self._missing += gap
        return self._missing < MAX_LINES
