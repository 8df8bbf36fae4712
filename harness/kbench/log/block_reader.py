"""Sorts the lines of a log into boots, and each boot into its tables and totals."""

import re
from collections.abc import Callable

from kbench.log import grammar, ports, tags
from kbench.log.blocks import Boot, Log, TagTotals
from kbench.log.columns import MAY_BE_HEADER, Columns
from kbench.log.cursor import Cursor
from kbench.log.failures import explain_messages
from kbench.log.lines import Excerpt
from kbench.log.numbered_rows import NumberedRows
from kbench.log.unnumbered_rows import UnnumberedRows

_COUNTER_RANGE = 2**16  # OpenTitan's logger numbers its lines in 16 bits
_EARLIER_MESSAGES = 8  # TFLM tells of one failure in several lines


def read_blocks(excerpt: Excerpt) -> Log:
    cursor = Cursor(excerpt)
    reader = _Reader(cursor)
    for number, line in enumerate(excerpt.lines, 1):
        cursor.is_cut = excerpt.ends_in_mid_line and number == len(excerpt.lines)
        reader.feed(line)
    reader.numbered.end_sheet()
    return cursor.log


class _Reader:
    def __init__(self, cursor: Cursor) -> None:
        self._at = cursor
        self.numbered = NumberedRows(cursor)
        self._unnumbered = UnnumberedRows(cursor)
        self._in_arena_table = False
        self._counter: int | None = None
        self._handlers: list[tuple[re.Pattern[str], Callable[[re.Match[str]], object]]] = [
            (grammar.CSV_HEADER, lambda _: self.numbered.header(None)),
            (ports.HEADING, lambda _: self._at.close_table()),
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
            (grammar.BENCHMARK_MODEL, lambda _: setattr(self._at.log, "is_benchmark_model", True)),
        ]

    def feed(self, line: str) -> None:
        if "] " in line and (found := grammar.LINE_COUNTER.search(line)):
            self._count_line(int(found[1]))
        if " took " in line or "cycle_cnt" in line:
            if self._unnumbered.read(line):
                return
        elif self.numbered.read(line):
            return
        if MAY_BE_HEADER.search(line) and (columns := Columns.of(line)):
            self.numbered.header(columns)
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
            self._at.log.measure = "instructions"
        elif grammar.COUNTS_CYCLES.search(line):
            self._at.log.measure = self._at.log.measure or "cycles"

    def _other(self, line: str) -> None:
        if self._in_arena_table and (found := grammar.ARENA_TABLE_TOTAL.search(line)):
            self._at.boot.arena, self._in_arena_table = int(found[1]), False
        elif self._at.totals and (row := grammar.totals_row(line)):
            if not tags.TOTAL.fullmatch(row.tag) or tags.is_builtin(row.tag.upper()):
                self._at.totals.rows.append(row)
            elif row.flaw:
                self._at.totals.flaw = row.flaw
            else:
                self._at.totals.footer, self._at.totals = row.ticks, None
        elif (own := grammar.OWN_TIMING.search(line)) and not tags.is_operator(own[1]):
            self._unnumbered.own_timing(own[1], None)
        elif grammar.LOG_ROW_REMAINS.search(line):
            # Beside a CSV, a stray line must not become the last table.
            if not (self._at.table and self._at.table.is_numbered):
                self._unnumbered.table().rows.append(None)
        elif (
            self._at.table
            and self._at.table.is_numbered
            and grammar.begins_row(line, self._at.table.next_index)
        ):
            self._at.table.rows.append(None)
        elif re.search(r"[Ff]ailed|find op|Hybrid|errored|too small", line):
            self._at.messages = [*self._at.messages[-_EARLIER_MESSAGES:], line.strip(' \t,;"')]
            if cause := explain_messages(self._at.messages):
                self._fail(cause)

    def _fail(self, cause: str) -> None:
        self._at.close_table()
        self._at.boot.failure = cause

    def _setter(self, name: str) -> Callable[[re.Match[str]], None]:
        def handle(found: re.Match[str]) -> None:
            is_hex = found[1].startswith("0x")
            # A decimal total at the very end of the log may have lost digits.
            if is_hex or not self._at.is_cut or name == "arena":
                self._at.close_table()
                setattr(self._at.boot, name, int(found[1], 16 if is_hex else 10))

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
        if self._at.table and not self._at.table.is_numbered:
            self._at.table.is_broken_off = self._at.after_loss = True
            self._at.close_table()

    def _reboot(self) -> None:
        self.numbered.end_sheet()
        self._at.totals, self._at.after_loss, self._at.messages = None, False, []
        self._at.log.boots.append(Boot())

    def _kelvin_begin(self, found: re.Match[str]) -> None:
        self._reboot()
        self._at.boot.is_kelvin, self._at.boot.name = True, found[1]

    def _open_totals(self, _: re.Match[str]) -> None:
        was_open = self._at.table is not None
        self.numbered.end_sheet()
        table = self._at.boot.tables[-1] if was_open else None
        self._at.totals = TagTotals()
        self._at.boot.tag_totals.append(self._at.totals)
        if table:
            table.totals = self._at.totals

    def _cfu_total(self, found: re.Match[str]) -> None:
        self._at.close_table()
        if self._at.boot.tables:
            self._at.boot.tables[-1].cfu_cycles = int(found[1])

    def _sum_of_rows(self, found: re.Match[str]) -> None:
        if self._at.table:
            self._at.table.stated_sum = int(found[1].replace(",", ""))
        self._at.close_table()

    def _esp_time(self, found: re.Match[str]) -> None:
        if found[1] == "Total":
            self._at.boot.esp_times = {}
        if not self._at.is_cut and (found[1] == "Total" or self._at.boot.esp_times):
            self._at.boot.esp_times[found[1]] = int(found[2])
