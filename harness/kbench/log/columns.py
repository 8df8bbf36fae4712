"""A CSV whose columns are not TFLM's three: a vendor's, or one that was in a spreadsheet."""

import csv
import re
from dataclasses import dataclass

from kbench.base.measures import Measure
from kbench.log import grammar
from kbench.log.grammar import Row
from kbench.log.report_block import CSV_HEADER

# The columns that can give the count, best first. `ticks` stands for microseconds.
_COUNTS: dict[str, Measure | None] = {
    "ticks": None, "cycles": "cycles", "cpu cycles": "cycles",
    "useconds": "ticks", "microseconds": "ticks", "us": "ticks",
}  # fmt: skip
MAY_BE_HEADER = re.compile(r"(?i)\btag\b")
_FIRST_NAME = re.compile(r'(?i)"?\bevent"? *[,;\t]')
_FIRST_CELL = re.compile(r'(?<![\w.,+-])"?\d{1,9}(?:\.0)?"? *[,;\t] *"?[^\W\d]')
_INDEX = re.compile(r"\d{1,9}(\.0)?")


@dataclass(frozen=True)
class Columns:
    separator: str
    event: int | None
    tag: int
    count: int
    measure: Measure | None

    @staticmethod
    def of(header: str) -> "Columns | None":
        """None for TFLM's own layout, and for a line that is no header."""
        if header.rpartition(" ")[2] == CSV_HEADER:
            return None
        first = _FIRST_NAME.search(header)
        for text in (header, header[first.start() :]) if first else (header,):
            for separator in ",;\t":
                names = [name.lower() for name in _cells(text.rstrip('", ;\t') + '"', separator)]
                count = next((name for name in _COUNTS if name in names), None)
                if names == ["event", "tag", "ticks"]:
                    return None
                event = names.index("event") if "event" in names else None
                if count and "tag" in names and (event is not None or not first):
                    places = names.index("tag"), names.index(count)
                    return Columns(separator, event, *places, _COUNTS[count])
        return None

    def row(self, line: str, next_index: int) -> Row | None:
        # What is left of TFLM's own header, once it is wrapped, looks like one without numbers.
        if self.event is None and (row := grammar.csv_row(line)):
            return row
        if self.event == 0 and self.tag == 1 and (first := _FIRST_CELL.search(line)):
            line = line[first.start() :]  # a logger's prefix may hold the separator
        cells = _cells(line, self.separator)
        if len(cells) <= max(self.event or 0, self.tag, self.count):
            return None
        index = str(next_index) if self.event is None else cells[self.event]
        if not (_INDEX.fullmatch(index) and cells[self.tag][:1].isidentifier()):
            return None
        return grammar.cell_row(cells[self.tag], cells[self.count], int(float(index)))


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip(' "') for cell in cells]
