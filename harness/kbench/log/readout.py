"""What a log says, before it meets a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kbench.base.measures import Measure


@dataclass(frozen=True, slots=True)
class Event:
    """One row of a profile, with the rows of any subgraph that it called."""

    tag: str
    ticks: int
    children: tuple["Event", ...] = ()
    samples: tuple[int, ...] = ()  # of several inferences; `ticks` is then their median


@dataclass(frozen=True)
class Digest:
    crc: int
    magnitude: float | None = None  # floats only


@dataclass(frozen=True)
class OutputSample:
    digest: Digest
    head: bytes  # the first values, or all of a small tensor


@dataclass(frozen=True, kw_only=True)
class Readout:
    iterations: tuple[int, ...] = ()
    events: tuple[Event, ...] = ()
    events_are_types: bool = False  # each is the sum of all the operators of one type
    total: int | None = None  # of one inference, where there is that but no samples
    measure: Measure | None = None  # where the log shows it
    mismatches: int = 0  # as the firmware itself counted them
    build_id: str | None = None
    model_name: str | None = None
    setup: int | None = None
    warmup: int | None = None
    first: int | None = None
    arena: int | None = None
    stack: int | None = None
    event_cost: int | None = None
    event_cost_inside: int | None = None
    # By subgraph and operator, the reason of each of the user's kernels in turn.
    declined: Mapping[tuple[int, int], Sequence[str]] = field(default_factory=dict)
    # Each further counter's count in every operator of the main subgraph.
    counters: Mapping[str, Sequence[int]] = field(default_factory=dict)
    lacked_counters: tuple[str, ...] = ()
    counter_bits: int | None = None  # of a board's own counter
    timer_hz: int | None = None  # if that is a timer
    checked_operators: int | None = None
    history: int | None = None  # a checksum of the outputs of every inference
    unsteady_operator: int | None = None  # the first whose output changed in a later inference
    stray_operator: int | None = None  # the first that wrote where it should not
    digests: tuple[Digest, ...] = ()
    outputs: tuple[OutputSample, ...] = ()
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # why the count may be wrong
    may_be_cut: bool = False
