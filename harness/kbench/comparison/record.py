"""A comparison of two results, as plain data."""

import math
from typing import Literal

from msgspec import Struct

from kbench.result.record import Op, Result


class Change(Struct, frozen=True):
    """One figure on both sides. None means that a side does not have it."""

    base: float | None
    new: float | None
    p_value: float | None = None  # only where the samples were tested
    is_noise: bool = False

    @property
    def delta(self) -> float:
        """Meaningless for counts in different measures: see `Comparison.same_measure`."""
        return (self.new or 0) - (self.base or 0)

    @property
    def ratio(self) -> float | None:
        """NEW over BASE, where both exist."""
        if self.base is None or self.new is None:
            return None
        return self.new / self.base if self.base else math.inf if self.new else 1.0

    @property
    def finite_ratio(self) -> float | None:
        """None too for growth from 0, which JSON and a chart cannot hold."""
        return None if self.ratio == math.inf else self.ratio


class SetupDifference(Struct, frozen=True):
    """None means that a side does not say, which is not the same as differing."""

    name: str
    base: str | None
    new: str | None

    @property
    def is_known(self) -> bool:
        return self.base is not None and self.new is not None


class TypeChange(Struct, frozen=True):
    op: str
    base_count: int | None  # None where a log has only the sum for each type
    new_count: int | None
    change: Change


class OperatorChange(Struct, frozen=True):
    op: str
    status: Literal["kept", "reshaped", "inserted", "removed"]
    base: Op | None
    new: Op | None
    change: Change

    @property
    def latest(self) -> Op:
        """The operator as NEW has it, or as BASE had it if it was removed."""
        found = self.new or self.base
        assert found
        return found


class FunctionChange(Struct, frozen=True):
    name: str
    change: Change  # in its own code


# The row of the arena that TFLM needs, by how that was found.
TFLM_ARENAS = {source: f"TFLM arena, {source}" for source in ("measured", "predicted")}


class MemoryChange(Struct, frozen=True):
    name: str  # `arena`, `stack`, one of TFLM_ARENAS, or a section such as `.text`
    change: Change  # in bytes

    @property
    def is_arena(self) -> bool:
        return self.name in ("arena", *TFLM_ARENAS.values())


class OutputChange(Struct, frozen=True):
    """`incomparable` outputs differ, but may do so only because of how they were measured."""

    status: Literal["same", "changed", "incomparable", "unknown"]
    message: str


class Comparison(Struct, frozen=True, kw_only=True):
    """`types` and `operators` hold every row, changed or not, with the largest change first."""

    base: Result
    new: Result
    setup: tuple[SetupDifference, ...]
    total: Change
    types: tuple[TypeChange, ...]  # empty unless both sides have a profile
    operators: tuple[OperatorChange, ...]  # empty too where a side has only sums by type
    memory: tuple[MemoryChange, ...]
    outputs: OutputChange
    notes: tuple[str, ...]
    functions: tuple[FunctionChange, ...] = ()  # where both sides explain a whole program

    @property
    def same_measure(self) -> bool:
        """If not, only the ratios of counts mean anything."""
        return self.base.measure == self.new.measure
