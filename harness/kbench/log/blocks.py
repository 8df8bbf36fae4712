"""The parts of a log that is not kbench's own: boots, and each boot's tables and totals."""

from dataclasses import dataclass, field

from kbench.base.measures import Measure
from kbench.log.grammar import Row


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
