"""The advice file. Every count in it is from a run, which its `command` repeats."""

from typing import Literal

from msgspec import Struct

from kbench.base import display, storage
from kbench.base.measures import Measure

Kind = Literal["build", "model", "hardware"]


class Workload(Struct, frozen=True, kw_only=True):
    """One model, built in one way."""

    model: str
    rate_hz: float | None
    changes: tuple[str, ...]  # from the build that was given
    cycles: int | float
    load: float | None  # its share of the core
    outputs: str
    command: tuple[str, ...]


class SharedRegion(Struct, frozen=True):
    name: str
    size: int
    used: int


class Verdict(Struct, frozen=True, kw_only=True):
    """The load and the least clock are of the models that have a rate."""

    models: tuple[Workload, ...]
    load: float | None
    least_clock_hz: float | None
    keeps_up: bool | None
    fits: bool
    memory: tuple[SharedRegion, ...]


class Suggestion(Struct, frozen=True, kw_only=True):
    model: str
    kind: Kind
    change: str
    on_top_of: tuple[str, ...]  # the changes that both this run and its base have
    cycles: int | float
    base_cycles: int | float
    gain: float  # the share of `base_cycles` that is saved
    memory_change: dict[str, int]  # in bytes, by region
    cost_only: bool  # what it does to accuracy is unknown
    command: tuple[str, ...]


class Rejection(Struct, frozen=True):
    """A change that was tried, and is not advised."""

    model: str
    change: str
    reason: str
    is_fault: bool = False  # it gave wrong outputs or did not run


class Advice(Struct, frozen=True, kw_only=True):
    """The verdict on models that share a core, and the changes that were measured to help."""

    format_version: Literal[1]
    target: str
    measure: Measure
    clock_hz: float | None
    verdict: Verdict
    suggestions: tuple[Suggestion, ...]
    hardware: tuple[Suggestion, ...]
    together: Verdict | None  # with the best build choices, if there are any
    rejected: tuple[Rejection, ...]
    notes: tuple[str, ...]
    failures: tuple[str, ...]  # why the command would exit with status 1

    def __repr__(self) -> str:
        names = ", ".join(each.model for each in self.verdict.models)
        return f"<Advice on {names} on {self.target}: {len(self.suggestions)} to change>"

    def _repr_html_(self) -> str:
        return display.cell_html("Advice", self)

    def to_json(self) -> str:
        return storage.to_json(self)
