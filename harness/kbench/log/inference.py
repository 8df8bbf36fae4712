"""What both ways of finding an inference in a table, with a model and without, give back."""

from dataclasses import dataclass

from kbench.log.readout import Event
from kbench.model.operator_facts import CALLERS

# Further apart than this, two runs of rows are different layers and not the same ones again.
UNRELATED = 0.5
# Rows that an application's event, or a total, spans make up at least this share of it.
NEARLY_ALL = 0.9
FEW_TAGS = 2  # so few repeat within one network, so they do not show a second inference
_CUT_FACTOR = 5  # a lost digit divides by ten; half of that allows for a slower inference


NO_LINE_END = (
    "The last row has no line end, so its number may be cut short and incomplete; "
    "if it is whole, add one."
)


class Unusable(Exception):
    """The table does not determine an inference. The text names the cause and the cure."""


class OtherModel(Unusable):
    """The table is not of the model that was given."""


@dataclass(frozen=True)
class Rows:
    """The operator rows of a table. None stands for one that is missing."""

    events: list[Event | None]
    start: int | None  # the number of the first, if that is known
    is_numbered: bool
    is_broken_off: bool
    ends_in_mid_line: bool

    def loss(self) -> str | None:
        """Which rows are known to be missing."""
        if None in self.events:
            number = (self.start or 0) + self.events.index(None)
            return f"row {number} is missing or damaged, as by a line wrap or a lost byte"
        if self.start != 0:
            return "its first rows are missing"
        if self.is_broken_off:
            return f"rows are missing after row {len(self.events) - 1}"
        return None


@dataclass(frozen=True)
class Inference:
    events: tuple[Event, ...]
    count: int  # how many inferences the table holds, whole or not
    is_last: bool  # nothing of a later one follows
    is_proved_whole: bool
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # why the count may be wrong


def distance(first: list[Event | None], second: list[Event | None]) -> float:
    """How far apart the ticks of two runs of rows are, from 0 to 1.

    Callers are left out, since what they call differs from one inference to the next.
    """
    pairs = [
        (a.ticks, b.ticks)
        for a, b in zip(first, second, strict=False)
        if a and b and a.tag not in CALLERS
    ]
    return sum(abs(a - b) for a, b in pairs) / (sum(map(max, pairs)) or 1)


def looks_cut(last: Event, earlier: Event | None) -> bool:
    """Whether a number with no line end after it has lost digits, going by its last value."""
    return earlier is not None and last.ticks * _CUT_FACTOR < earlier.ticks
