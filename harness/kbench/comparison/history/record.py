"""A history, as plain data."""

from msgspec import Struct

from kbench.comparison.record import Change, OperatorChange, SetupDifference, TypeChange
from kbench.comparison.sizes import PARTS, part_bytes
from kbench.result.record import Result

_SHORT_HASH = 7


class Revision(Struct, frozen=True, kw_only=True):
    """The state of the user's sources that a result measured."""

    commit: str | None = None
    date: str | None = None
    subject: str | None = None
    parents: tuple[str, ...] = ()
    depth: int | None = None
    is_dirty: bool = False


class Run(Struct, frozen=True):
    label: str  # its file, which no other run has
    result: Result
    revision: Revision

    @property
    def name(self) -> str:
        if not (commit := self.revision.commit):
            return self.label
        return commit[:_SHORT_HASH] + ("+edits" if self.revision.is_dirty else "")

    @property
    def clean_commit(self) -> str | None:
        return None if self.revision.is_dirty else self.revision.commit

    @property
    def flaw(self) -> str | None:
        """Why its count cannot be trusted."""
        result, program = self.result, self.result.program
        if result.outputs == "mismatch":
            return "wrong outputs"
        if program and program.has_ended_badly:
            return "a program that failed or timed out"
        return "a count in doubt" if result.doubts else None

    @property
    def memory(self) -> dict[str, int]:
        """The bytes of each part that the result records."""
        result = self.result
        sizes = {"arena": result.arena_bytes, "stack": result.stack_bytes}
        sizes |= {part: part_bytes(result, part) for part in PARTS}
        return {part: size for part, size in sizes.items() if size is not None}


class Point(Struct, frozen=True):
    """One measurement, with its repeats. `run` is the one whose count is their median."""

    run: Run
    repeats: tuple[Run, ...]  # `run` is among them

    @property
    def count(self) -> float:
        return self.run.result.cycles


class Step(Struct, frozen=True, kw_only=True):
    base: Run
    new: Run
    count: Change  # which may be noise, or nothing, where only memory moved
    memory: dict[str, Change]  # of the parts that changed
    layers: tuple[OperatorChange | TypeChange, ...]  # that changed, the largest change first
    setup: tuple[SetupDifference, ...]
    starts_line: bool = False  # `base` is of the set-up that this one replaced

    @property
    def has_count_changed(self) -> bool:
        return bool(self.count.delta) and not self.count.is_noise


class Line(Struct, frozen=True, kw_only=True):
    """One model in one set-up and one measure, oldest first."""

    name: str
    points: tuple[Point, ...]
    steps: tuple[Step, ...]
    noise: float | None  # the share of the count that it may move by; None if nothing tells

    @property
    def measure(self) -> str:
        return self.points[0].run.result.measure


class History(Struct, frozen=True):
    runs: tuple[Run, ...]  # oldest first
    lines: tuple[Line, ...]
    notes: tuple[str, ...]
