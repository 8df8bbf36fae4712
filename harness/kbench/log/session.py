"""Follows what kbench's firmware prints, from `start` to its report or its failure."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from kbench.log import grammar, report_block
from kbench.log.readout import Readout
from kbench.log.report_block import PREFIX

_BEGIN = re.compile(r"begin (\d{1,9}) [0-9a-f]{16}")
_END = re.compile(r"end (\d{1,9}) ([0-9a-f]{8})")
_TRAP = re.compile(r"trap" + r" ([0-9a-f]{8})" * 4)
_OPERATOR = re.compile(r"operator (?:\d{1,9} )*(\d{1,9})\b")
_PLAIN_ROW = re.compile(r'\d{1,9},[^"\d].*,\d{1,20}')
_OWN_LINE = re.compile(rf"{PREFIX}(start|phase|begin|end|trap) ")
_MAX_REMARKS = 50  # the cause of a failure is among the last lines


@dataclass(frozen=True)
class Trap:
    cause: int
    pc: int
    value: int
    return_address: int


@dataclass
class Session:
    """One boot of one image."""

    build_id: str | None = None
    phase: str | None = None
    operator: int | None = None
    error: str | None = None
    trap: Trap | None = None
    readout: Readout | None = None
    damage: str | None = None  # why a report was not believed
    remarks: list[str] = field(default_factory=list)  # other lines: the runtime's, the simulator's
    _report: list[str] | None = None
    _rows: int = 0

    @property
    def is_cut_short(self) -> bool:
        return self._report is not None

    def feed(self, line: str) -> None:
        _, is_ours, text = line.partition(PREFIX)
        if is_ours:
            self._command(text.rstrip('",; \t'))  # a spreadsheet pads its rows
        elif self._report is not None and (row := self._as_printed(line)):
            self._report.append(row)
        elif line.strip():
            self._remark(line)

    def _as_printed(self, line: str) -> str | None:
        """A line of the CSV without what loggers and spreadsheets have done to it."""
        if grammar.CSV_HEADER.search(line):
            self._rows = 0
            return report_block.CSV_HEADER
        if not _PLAIN_ROW.fullmatch(line) and (row := grammar.csv_row(line)):
            line = f"{row.index},{row.tag},{row.ticks}"
        if not (line.startswith(f"{self._rows},") and _PLAIN_ROW.fullmatch(line)):
            return None  # noise, or damage that the count of lines will show
        self._rows += 1
        return line

    def _remark(self, line: str) -> None:
        self.remarks.append(line.strip())
        del self.remarks[:-_MAX_REMARKS]

    def _command(self, text: str) -> None:
        key, _, value = text.partition(" ")
        if key == "start":
            self.build_id = value
        elif key == "phase":
            self.phase, self.operator = value, None
        elif found := _OPERATOR.match(text):
            self.operator = int(found[1])
            if rest := text[found.end() :].strip():  # the runtime spoke in mid-line
                self._remark(rest)
        elif found := _TRAP.fullmatch(text):
            self.trap = Trap(*(int(word, 16) for word in found.groups()))
        elif found := _END.fullmatch(text):
            self._finish(int(found[1]), int(found[2], 16))
        else:
            if key == "error":
                self.error = self.error or value  # the first is the cause
            if found := _BEGIN.fullmatch(text):
                self._report, self.phase, self.operator = [], "report", None
                self.build_id, self._rows = text.split()[-1], 0
            if self._report is not None:
                self._report.append(PREFIX + text)

    def _finish(self, count: int, crc: int) -> None:
        lines, self._report = self._report, None
        self.damage = report_block.damage(lines, count, crc) if lines else "its start is missing"
        if self.damage or self.error or not lines:
            return
        if int(lines[0].split()[2]) > report_block.FORMAT_VERSION:
            self.damage = "it is from a newer kbench"
            return
        try:
            self.readout = report_block.read_report(lines)
        except (ValueError, RecursionError):
            self.damage = "it holds a line that kbench does not print"


def sessions(lines: Iterable[str]) -> Iterator[Session]:
    """Each boot in turn. There is always at least one."""
    session = Session()
    for line in lines:
        if f"{PREFIX}start " in line and (session.build_id or session.phase):
            yield session
            session = Session()
        session.feed(line)
    yield session


def read_session(lines: Iterable[str]) -> Session:
    """The last boot in `lines`."""
    return deque(sessions(lines), maxlen=1)[0]


def is_session(lines: Sequence[str]) -> bool:
    """Whether kbench's firmware had the last word, and not one that was loaded after it."""
    for number in reversed(range(len(lines))):
        if found := _OWN_LINE.search(lines[number]):
            later = lines[number + 1 :] if found[1] == "end" else ()
            return not any(grammar.CSV_HEADER.search(s) or grammar.LOG_ROW.search(s) for s in later)
    return False
