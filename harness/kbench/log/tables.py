"""Makes one table of TFLM's profiler into an inference, or says why it cannot be."""

import itertools
import re
from collections import Counter
from dataclasses import replace

from kbench.base.text import plural
from kbench.log import grammar, graph_walk, periods
from kbench.log.blocks import Table, TagTotals
from kbench.log.inference import NEARLY_ALL, Inference, OtherModel, Rows, Unusable
from kbench.log.readout import Event
from kbench.model.graph import Model
from kbench.model.operator_facts import CALLERS

WRAP = 2**32  # the profiler keeps ticks in 32 bits
_CFU_TICK = 1024  # CFU Playground's timer drops the low ten bits of the cycle count
_MOST_TAGS_TRIED = 64  # each costs a pass over the table
_MOST_TAGS_NAMED = 8
_HARMLESS_PARTS = 100  # rows counted twice are let pass up to one part in this many
_KNOWN_CUSTOM = re.compile(r"Signal[A-Z]|TFLite_|ethos-u|edgetpu")
_NO_TIMER = (
    "all ticks are zero: the port has no timer; implement tflite::GetCurrentTimeTicks(), "
    "for instance from mcycle"
)


def is_side_table(table: Table) -> bool:
    """Weight decompression has a profiler of its own, whose ticks are inside the operators'."""
    return bool(table.rows) and all(row and row.tag.startswith("Decompress") for row in table.rows)


def read_table(table: Table, model: Model | None, total: int | None) -> Inference:
    """`total` is the count of one inference, where the log gives it."""
    notes: list[str] = []
    events = _events(table, notes)
    is_summed = _agrees_with_totals(table, events)
    kept = _operators_only(events, model, notes)
    if not any(kept):
        raise (OtherModel if model and any(events) else Unusable)(
            "the table has no row of an operator that can be read; give the interpreter the "
            "profiler, and build without TF_LITE_STRIP_ERROR_STRINGS"
        )
    rows = Rows(kept, table.start, table.is_numbered, table.is_broken_off, table.ends_in_mid_line)
    found = graph_walk.last_inference(rows, model) if model else periods.last_inference(rows, total)
    _check_ticks(found.events)
    if found.count > 1:
        which = "last whole one" + (
            "" if found.is_last else "; what follows it is cut short or damaged"
        )
        notes.append(f"The table holds {plural(found.count, 'inference')}. This is the {which}.")
    if called := sum(len(event.children) for event in found.events):
        notes.append(
            f"{plural(called, 'row')} of called subgraphs are counted only inside their callers."
        )
    if table.ends_in_mid_line and found.is_last:
        notes.append("The last row has no line end, so its number may be cut short and incomplete.")
    is_whole = found.is_proved_whole or is_summed
    return replace(found, is_proved_whole=is_whole, notes=(*found.notes, *notes))


def _events(table: Table, notes: list[str]) -> list[Event | None]:
    flaws = [row.flaw for row in table.rows if row and row.flaw]
    if flaws:
        raise Unusable(flaws[0])
    if table.ticks_from_ms:
        notes.append(
            "The firmware's printf lacks the l modifier, so the ticks are read from the ms field."
        )
    if any(row and row.ticks < 0 for row in table.rows):
        notes.append("Ticks above 2^31 were printed as negative, and 2^32 was added to them.")
    return [
        Event(row.tag, row.ticks % WRAP if row.ticks < 0 else row.ticks) if row else None
        for row in table.rows
    ]


def _check_ticks(events: tuple[Event, ...]) -> None:
    if not any(event.ticks for event in events):
        raise Unusable(_NO_TIMER)
    for index, event in enumerate(events):
        if event.ticks == WRAP - 1:
            raise Unusable(
                f"operator {index} ({event.tag}) was begun and never ended, so it has no count; "
                "print the profile after the inference"
            )


def _agrees_with_totals(table: Table, events: list[Event | None]) -> bool:
    """Whether a per-tag table after it proves the table whole. Raises if it proves otherwise."""
    if not table.totals or table.totals.footer is None or None in events or table.start != 0:
        return False
    sums: Counter[str] = Counter()
    for event in filter(None, events):
        sums[event.tag] += event.ticks
    if (sums.total() - table.totals.footer) % WRAP == 0:
        return True
    claimed = {row.tag: row.ticks % WRAP for row in table.totals.rows}
    # The sums of another inference would differ both ways, and in nearly every tag.
    if all(claimed.get(tag, -1) >= ticks for tag, ticks in sums.items()) and (
        claimed.keys() - sums.keys()
        or sum(claimed[t] == n for t, n in sums.items()) > len(sums) / 2
    ):
        raise Unusable(
            "rows are missing: the table does not add up to its per-tag totals; capture it again"
        )
    return False


def _operators_only(
    events: list[Event | None], model: Model | None, notes: list[str]
) -> list[Event | None]:
    """Applications add events of their own, around the operators or inside them."""
    tags = {event.tag for event in events if event}
    own = {t for t in tags if not grammar.BUILTIN_TAG.fullmatch(t) and not _KNOWN_CUSTOM.match(t)}
    if model:
        own -= {operator.type for _, operator in model.operators()}
    else:
        tried = sorted(own)[:_MOST_TAGS_TRIED]
        own = {tag for tag in tried if "::" in tag or _encloses_the_rest(events, tag)}
    if own:
        named = ", ".join(sorted(own)[:_MOST_TAGS_NAMED])
        notes.append(f"Events that are not operators were left out: {named}.")
    return [event for event in events if event is None or event.tag not in own]


def _encloses_the_rest(events: list[Event | None], tag: str) -> bool:
    """Whether the event is one, such as `Invoke`, that spans all the rows up to its next."""
    first, *rest = itertools.dropwhile(lambda event: event.tag != tag, filter(None, events))
    inside = [e.ticks for e in itertools.takewhile(lambda event: event.tag != tag, rest)]
    return len(inside) > 1 and NEARLY_ALL * first.ticks <= sum(inside) <= first.ticks


def cfu_scale(table: Table, ticks: int) -> int | None:
    """What a CFU Playground tick is in cycles, if the table's true total shows it."""
    if table.cfu_cycles is None:
        return None
    # Each row is rounded to a tick, and the time between rows may as much as double the total.
    slack = len(table.rows)
    fits = (
        s
        for s in (_CFU_TICK, 1)
        if (ticks - slack) * s <= table.cfu_cycles <= 2 * (ticks + slack) * s
    )
    return next(fits, None)


def scaled(events: tuple[Event, ...], scale: int) -> tuple[Event, ...]:
    return tuple(Event(e.tag, e.ticks * scale, scaled(e.children, scale)) for e in events)


def read_tag_totals(totals: TagTotals, model: Model | None) -> tuple[tuple[Event, ...], int, str]:
    """The rows, their total and a note, for a log that has nothing but sums by tag."""
    if totals.footer is None:
        raise Unusable("the per-tag table is cut short before its total; capture it again")
    events = tuple(Event(row.tag, row.ticks % WRAP) for row in totals.rows if not row.flaw)
    total, tags = sum(event.ticks for event in events), {event.tag for event in events}
    if model and (strange := tags - {operator.type for _, operator in model.operators()}):
        raise OtherModel(f"the log is from another model: {model.name} has no {min(strange)}")
    if not totals.footer and not total:
        raise Unusable(_NO_TIMER)
    if sum(event.ticks for event in events if event.tag in CALLERS) > total / _HARMLESS_PARTS:
        raise Unusable(
            "the per-tag table counts the operators of called subgraphs twice, and cannot be "
            "undone; print LogCsv() instead"
        )
    since = "It covers every event since ClearEvents(), which may be more than one inference."
    if (total - totals.footer) % WRAP:
        stale = "The per-tag rows do not add up (stale, or lost), so only their total is used."
        return (), totals.footer % WRAP, f"{stale} {since}"
    if model and (absent := {operator.type for operator in model.main.operators} - tags):
        raise OtherModel(f"the log is from another model: it has no {min(absent)}")
    return events, total, f"The log has only a per-tag table, so each row is a type. {since}"
