"""Sorts the lines of a log into boots, and each boot into its tables and totals."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from kbench.base.measures import Measure
from kbench.log import grammar, ports, row_order, tags
from kbench.log.columns import MAY_BE_HEADER, Columns
from kbench.log.failures import explain_messages
from kbench.log.grammar import Row
from kbench.log.inference import NO_LINE_END
from kbench.log.lines import MAX_LINES, Excerpt

_COUNTER_RANGE = 2**16  # OpenTitan's logger numbers its lines in 16 bits
_EARLIER_MESSAGES = 8  # TFLM tells of one failure in several lines


@dataclass
class Table:
    """The events of one `LogCsv()` or `Log()` call."""

    is_numbered: bool
    start: int | None  # the number of its first row, if that is known
    rows: list[Row | None] = field(default_factory=list)  # None for a row that is missing
    ends_in_mid_line: bool = False
    is_broken_off: bool = False  # lines were lost after its last row
    ticks_from_ms: bool = False
    totals: "TagTotals | None" = None  # printed straight after it
    cfu_cycles: int | None = None
    measure: Measure | None = None  # where its form tells; `ticks` stands for microseconds
    has_full_stops: bool = False
    is_closed: bool = False  # a total follows it, so the capture did not stop inside it
    stated_sum: int | None = None  # of its rows, as the firmware added them up
    run_ticks: int | None = None  # of the one inference, as a benchmark timed it
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def next_index(self) -> int:
        return (self.start or 0) + len(self.rows)


@dataclass
class TagTotals:
    """One `LogTicksPerTagCsv()` call."""

    rows: list[Row] = field(default_factory=list)
    footer: int | None = None
    flaw: str | None = None  # why the footer is not known


@dataclass
class Boot:
    tables: list[Table] = field(default_factory=list)
    tag_totals: list[TagTotals] = field(default_factory=list)
    is_kelvin: bool = False
    name: str | None = None
    iterations: int | None = None
    total: int | None = None
    average: int | None = None
    mismatches: int = 0
    arena: int | None = None
    failure: str | None = None  # told after the last table
    run_cycles: int | None = None  # Arm's count of a whole inference
    esp_times: dict[str, int] = field(default_factory=dict)

    @property
    def has_numbers(self) -> bool:
        has_rows = self.tables or self.tag_totals or len(self.esp_times) > 1
        return bool(has_rows or self.run_cycles) or self.total is not None


@dataclass
class Log:
    boots: list[Boot] = field(default_factory=lambda: [Boot()])
    measure: Measure | None = None
    is_benchmark_model: bool = False


def read_blocks(excerpt: Excerpt) -> Log:
    reader = _Reader(excerpt.skips_start, excerpt.suspects)
    for number, line in enumerate(excerpt.lines, 1):
        reader.feed(line, is_cut=excerpt.ends_in_mid_line and number == len(excerpt.lines))
    reader.end_sheet()
    return reader.log


class _Reader:
    def __init__(self, skips_start: bool, suspects: dict[str, str]) -> None:
        self.log = Log()
        self._table: Table | None = None
        self._strays: list[Row] = []  # numbered rows out of sequence: noise, or what follows a gap
        self._totals: TagTotals | None = None
        self._after_loss = skips_start
        self._in_arena_table = False
        self._counter: int | None = None
        self._messages: list[str] = []
        self._is_cut = False
        self._missing = 0
        self._suspects = suspects
        self._columns: Columns | None = None
        self._sheet: list[Row] = []  # the numbered rows since the last header, as they came
        self._sheet_start: Table | None = None  # the table that the header opened
        self._sheet_doubts: list[str] = []
        self._run_ticks: int | None = None
        self._handlers: list[tuple[re.Pattern[str], Callable[[re.Match[str]], object]]] = [
            (grammar.CSV_HEADER, lambda _: self._header(None)),
            (ports.HEADING, lambda _: self.close_table()),
            (ports.SUM_OF_ROWS, self._sum_of_rows),
            (ports.WHOLE_INFERENCE, self._setter("run_cycles")),
            (ports.ESP_TIME, self._esp_time),
            (grammar.TOTALS_HEADER, self._open_totals),
            (grammar.BOOT, lambda _: self._reboot()),
            (grammar.DROPPED, lambda _: self._lose_lines()),
            (grammar.KELVIN_BEGIN, self._kelvin_begin),
            (grammar.KELVIN_ITERATIONS, self._setter("iterations")),
            (grammar.KELVIN_TOTAL, self._setter("total")),
            (grammar.KELVIN_AVERAGE, self._setter("average")),
            (grammar.KELVIN_MISMATCHES, self._setter("mismatches")),
            (grammar.KELVIN_FAULT, lambda found: self._fail(f"the run failed: {found[0]}")),
            (grammar.ARENA_TOTAL, self._setter("arena")),
            (grammar.ARENA_TABLE, lambda _: setattr(self, "_in_arena_table", True)),
            (grammar.CFU_TOTAL, self._cfu_total),
            (grammar.BENCHMARK_MODEL, lambda _: setattr(self.log, "is_benchmark_model", True)),
        ]

    @property
    def _boot(self) -> Boot:
        return self.log.boots[-1]

    def feed(self, line: str, is_cut: bool) -> None:
        self._is_cut = is_cut
        if "] " in line and (found := grammar.LINE_COUNTER.search(line)):
            self._count_line(int(found[1]))
        if " took " in line or "cycle_cnt" in line:
            if self._unnumbered_rows(line):
                return
        elif row := self._csv_row(line):
            self._sheet.append(row)
            self._numbered_row(row)
            if line in self._suspects:
                self._sheet_doubts.append(self._suspects[line])
                self._doubt(line)
            return
        if MAY_BE_HEADER.search(line) and (columns := Columns.of(line)):
            self._header(columns)
            return
        for pattern, handle in self._handlers:
            if found := pattern.search(line):
                handle(found)
                if pattern is grammar.CSV_HEADER:
                    return
                break
        else:
            self._other(line)
        if grammar.COUNTS_INSTRUCTIONS.search(line):
            self.log.measure = "instructions"
        elif grammar.COUNTS_CYCLES.search(line):
            self.log.measure = self.log.measure or "cycles"

    def _csv_row(self, line: str) -> Row | None:
        if self._columns is None:
            return grammar.csv_row(line) or grammar.scientific_row(line, len(self._sheet))
        return None if self._totals else self._columns.row(line, len(self._sheet))

    def _doubt(self, line: str) -> None:
        if self._table and line in self._suspects:
            self._table.doubts.append(self._suspects[line])

    def _header(self, columns: Columns | None) -> None:
        self.end_sheet()
        self._columns = columns
        table = Table(is_numbered=True, start=0, measure=columns.measure if columns else None)
        self._sheet_start = self._open(table)

    def end_sheet(self) -> None:
        """Rows out of order have by now made several broken tables, where they may be one."""
        self.close_table()
        first, tables = self._sheet_start, self._boot.tables
        if rows := row_order.unsorted(self._sheet, has_header=first is not None):
            while tables and tables[-1].is_numbered and tables.pop() is not first:
                pass
            measure = first.measure if first else None
            table = Table(True, 0, rows, measure=measure, doubts=self._sheet_doubts)
            table.notes.append("The rows were out of order, and were put back by their numbers.")
            if self._is_cut:
                table.doubts.append(NO_LINE_END)
            tables.append(table)
        self._sheet, self._sheet_start, self._sheet_doubts = [], None, []

    def _other(self, line: str) -> None:
        if self._in_arena_table and (found := grammar.ARENA_TABLE_TOTAL.search(line)):
            self._boot.arena, self._in_arena_table = int(found[1]), False
        elif self._totals and (row := grammar.totals_row(line)):
            if not tags.TOTAL.fullmatch(row.tag) or tags.is_builtin(row.tag.upper()):
                self._totals.rows.append(row)
            elif row.flaw:
                self._totals.flaw = row.flaw
            else:
                self._totals.footer, self._totals = row.ticks, None
        elif (own := grammar.OWN_TIMING.search(line)) and not tags.is_operator(own[1]):
            self._own_timing(own[1], None)
        elif grammar.LOG_ROW_REMAINS.search(line):
            # Beside a CSV, a stray line must not become the last table.
            if not (self._table and self._table.is_numbered):
                self._unnumbered_table().rows.append(None)
        elif (
            self._table
            and self._table.is_numbered
            and grammar.begins_row(line, self._table.next_index)
        ):
            self._table.rows.append(None)
        elif re.search(r"[Ff]ailed|find op|Hybrid|errored|too small", line):
            self._messages = [*self._messages[-_EARLIER_MESSAGES:], line.strip(' \t,;"')]
            if cause := explain_messages(self._messages):
                self._fail(cause)

    def _fail(self, cause: str) -> None:
        self.close_table()
        self._boot.failure = cause

    def _setter(self, name: str) -> Callable[[re.Match[str]], None]:
        def handle(found: re.Match[str]) -> None:
            is_hex = found[1].startswith("0x")
            # A decimal total at the very end of the log may have lost digits.
            if is_hex or not self._is_cut or name == "arena":
                self.close_table()
                setattr(self._boot, name, int(found[1], 16 if is_hex else 10))

        return handle

    def _count_line(self, counter: int) -> None:
        last, self._counter = self._counter, counter
        if last is None or counter == (last + 1) % _COUNTER_RANGE:
            return
        if counter == 0:
            self._reboot()
        elif counter != last:
            self._lose_lines()

    def _lose_lines(self) -> None:
        """Numbered rows show for themselves what is missing; others do not."""
        if self._table and not self._table.is_numbered:
            self._table.is_broken_off = self._after_loss = True
            self.close_table()

    def _reboot(self) -> None:
        self.end_sheet()
        self._totals, self._after_loss, self._messages = None, False, []
        self.log.boots.append(Boot())

    def _kelvin_begin(self, found: re.Match[str]) -> None:
        self._reboot()
        self._boot.is_kelvin, self._boot.name = True, found[1]

    def _open(self, table: Table) -> Table:
        self.close_table()
        if self._boot.total is not None:  # the totals closed the run before
            self.log.boots.append(Boot())
        self._table, self._totals, self._after_loss = table, None, False
        self._boot.tables.append(table)
        self._boot.failure, self._messages = None, []
        return table

    def _open_totals(self, _: re.Match[str]) -> None:
        was_open = self._table is not None
        self.end_sheet()
        table = self._boot.tables[-1] if was_open else None
        self._totals = TagTotals()
        self._boot.tag_totals.append(self._totals)
        if table:
            table.totals = self._totals

    def _cfu_total(self, found: re.Match[str]) -> None:
        self.close_table()
        if self._boot.tables:
            self._boot.tables[-1].cfu_cycles = int(found[1])

    def _sum_of_rows(self, found: re.Match[str]) -> None:
        if self._table:
            self._table.stated_sum = int(found[1].replace(",", ""))
        self.close_table()

    def _esp_time(self, found: re.Match[str]) -> None:
        if found[1] == "Total":
            self._boot.esp_times = {}
        if not self._is_cut and (found[1] == "Total" or self._boot.esp_times):
            self._boot.esp_times[found[1]] = int(found[2])

    def _unnumbered_table(self) -> Table:
        table = self._table
        if table is None or table.is_numbered:
            table = self._open(Table(is_numbered=False, start=None if self._after_loss else 0))
        return table

    def _unnumbered_rows(self, line: str) -> bool:
        """Whether the line is a row of `Log()` or a port's like of it, or several run together."""
        rows = list(grammar.LOG_ROW.finditer(line))
        if rows and len(rows) < line.count(" took "):
            self._unnumbered_table().rows.append(None)
        for found in rows:
            self._log_row(found)
        if rows:
            self._doubt(line)
            return True
        for pattern, measure in ports.ROWS:
            for found in pattern.finditer(line):
                rows.append(found)
                is_open = self._table is not None and self._table.measure == measure
                if tags.is_operator(found[1]) or is_open or "cycle_cnt" in line:
                    table = self._unnumbered_table()
                    table.measure = measure
                    table.rows.append(Row(found[1], int(found[2])))
            if rows:
                return True
        return False

    def _own_timing(self, tag: str, ticks: int | None) -> None:
        """A benchmark's or an application's line about a whole run."""
        table = self._table
        self._run_ticks = ticks if tag.endswith("(1)") else None  # its rows come next
        if table and not table.is_numbered and tag.endswith(")"):
            table.is_closed = True
            self.close_table()
        elif table and table.has_full_stops and not tags.TOTAL.fullmatch(tag):
            table.notes.append(f"A line on {tag} is not in the form of the rows, and was left out.")

    def _log_row(self, found: re.Match[str]) -> None:
        tag, ticks, milliseconds, full_stop = found.groups()
        table = self._table if self._table and not self._table.is_numbered else None
        is_like_the_rows = full_stop or (table and not table.has_full_stops)
        if tag.endswith(")") or not (is_like_the_rows or tags.is_operator(tag.upper())):
            self._own_timing(tag, int(ticks) if ticks.isdecimal() else None)
            return
        table = self._unnumbered_table()
        table.has_full_stops = bool(full_stop)
        if self._run_ticks:
            table.run_ticks, self._run_ticks = self._run_ticks, None
        if ticks.endswith("u"):  # printf took no argument for them, so they stand one place on
            ticks, table.ticks_from_ms = milliseconds, True
        is_lost = ticks.endswith("u")
        table.rows.append(
            Row(tag, 0, flaw=grammar.LOST_BY_PRINTF) if is_lost else Row(tag, int(ticks))
        )

    def _numbered_row(self, row: Row) -> None:
        table = self._table
        if table and table.is_numbered and row.index == table.next_index:
            self._strays.clear()
            table.rows.append(row)
            table.ends_in_mid_line = self._is_cut
            return
        if table and table.rows[-1:] == [None] and row.index == table.next_index - 1:
            table.rows[-1] = row  # what looked like its remains was noise
            return
        if self._strays and row.index != (self._strays[-1].index or 0) + 1:
            self._strays.clear()
        self._strays.append(row)
        if len(self._strays) > 1:  # two in sequence are no accident
            self._adopt_strays()

    def _adopt_strays(self) -> None:
        rows, self._strays, table = self._strays, [], self._table
        first = rows[0].index or 0
        gap = first - table.next_index if table and table.is_numbered else -1
        if table and gap > 0 and len(table.rows) + gap < MAX_LINES and self._may_be_missing(gap):
            table.rows += [None] * gap
        else:
            if table and gap > 0:
                table.is_broken_off = True
            table = self._open(Table(is_numbered=True, start=first))
        table.rows += rows
        table.ends_in_mid_line = self._is_cut

    def _may_be_missing(self, gap: int) -> bool:
        """Keeps a short log of wild numbers from standing for millions of rows."""
        self._missing += gap
        return self._missing < MAX_LINES

    def close_table(self) -> None:
        table, last = self._table, self._strays[-1] if self._strays else None
        # One row past a gap, at the very end, still shows that rows are missing.
        if table and table.is_numbered and last and grammar.BUILTIN_TAG.fullmatch(last.tag):
            table.is_broken_off |= (last.index or 0) > table.next_index
        self._table, self._strays = None, []
