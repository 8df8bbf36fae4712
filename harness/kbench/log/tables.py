"""Makes one table of TFLM's profiler into an inference, or says why it cannot be."""

import re
from collections import Counter
from dataclasses import replace

from kbench.base.text import plural
from kbench.log import graph_walk, periods, ports, tags
from kbench.log.blocks import Table, TagTotals
from kbench.log.inference import NEARLY_ALL, NO_LINE_END, Inference, OtherModel, Rows, Unusable
from kbench.log.own_events import operators_among
from kbench.log.readout import Event
from kbench.model.graph import Model
from kbench.model.operator_facts import CALLERS

WRAP = 2**32  # the profiler keeps ticks in 32 bits
_CFU_TICK = 1024  # CFU Playground's timer drops the low ten bits of the cycle count
_ALWAYS_GROUPED = 10_000  # some countries leave four digits alone
_HARMLESS_PARTS = 100  # rows counted twice are let pass up to one part in this many
_NO_TIMER = (
    "all ticks are zero: the port has no timer; implement tflite::GetCurrentTimeTicks(), "
    "for instance from mcycle"
)


def is_side_table(table: Table) -> bool:
    """Weight decompression has a profiler of its own, and so may the set-up."""
    return bool(table.rows) and all(
        row
        and (row.tag.startswith("Decompress") or tags.SET_UP.search(row.tag))
        and not tags.is_operator(row.tag.upper())
        for row in table.rows
    )


def read_table(table: Table, model: Model | None, total: int | None) -> Inference:
    """`total` is the count of one inference, where the log gives it."""
    notes, doubts = list(dict.fromkeys(table.notes)), list(dict.fromkeys(table.doubts))[:1]
    events = _events(table, model, notes, doubts)
    is_summed = _agrees_with_totals(table, events, doubts)
    operators = operators_among(events, model)
    kept = operators.events
    notes += operators.notes
    doubts += operators.doubts
    if None in events and not any(kept):
        raise Unusable(
            "the table's rows are damaged, as by a line wrap or lost bytes; capture it again"
        )
    if not any(kept):
        raise (OtherModel if model and any(events) else Unusable)(
            "the table has no row of an operator that can be read; give the interpreter the "
            "profiler, and build without TF_LITE_STRIP_ERROR_STRINGS"
        )
    # Once rows have been taken out, the number of the first no longer places it in an inference.
    start = None if table.start and len(kept) < len(events) else table.start
    rows = Rows(kept, start, table.is_numbered, table.is_broken_off, table.ends_in_mid_line)
    found = graph_walk.last_inference(rows, model) if model else periods.last_inference(rows, total)
    _check_ticks(found.events)
    if found.count > 1:
        which = "last whole one" + (
            "" if found.is_last else "; what follows it is cut short or damaged"
        )
        notes.append(f"The table holds {plural(found.count, 'inference')}. This is the {which}.")
    if called := sum(len(event.children) for event in found.events if event.tag in CALLERS):
        notes.append(
            f"{plural(called, 'row')} of called subgraphs are counted only inside their callers."
        )
    if table.ends_in_mid_line and found.is_last and not is_summed:
        doubts.append(NO_LINE_END)
    ticks = sum(event.ticks for event in found.events)
    if (stated := table.stated_sum or operators.stated_sum) is not None:
        sums = ticks, sum(e.ticks for e in kept if e), sum(e.ticks for e in events if e)
        is_summed |= stated in sums
        # A total that was timed, and not added up, is a little more than its rows.
        if stated not in sums and (table.stated_sum or not NEARLY_ALL * stated <= ticks <= stated):
            doubts.append(_disagreement(ticks, stated))
    if table.run_ticks and not NEARLY_ALL * table.run_ticks <= ticks <= table.run_ticks:
        doubts.append(_disagreement(ticks, table.run_ticks))
    return replace(
        found,
        is_proved_whole=found.is_proved_whole or is_summed or table.is_closed,
        notes=(*found.notes, *notes),
        doubts=(*found.doubts, *doubts),
    )


def _disagreement(ticks: int, total: int) -> str:
    return (
        f"The rows add up to {ticks:,}, but the log's own total is {total:,}, so rows or digits "
        "may be missing; capture it again."
    )


def _check_formats(table: Table, doubts: list[str]) -> None:
    """A spreadsheet writes all its numbers one way. In one alone, a mark may be a damaged digit."""
    odd = [row for row in table.rows if row and row.odd_number]
    if not odd:
        return
    grouped = [row.ticks for row in odd if re.search(r"\d\D\d{3}", row.odd_number or "")]
    least = min([_ALWAYS_GROUPED, *grouped]) if grouped else 0  # smaller ones have no mark anyway
    plain = sum(1 for row in table.rows if row and not row.odd_number and row.ticks >= least)
    if plain < len(odd):
        return
    if damaged := [row for row in odd if "\ufffd" in (row.odd_number or "")]:
        raise Unusable(f"row {damaged[0].index} has a damaged byte in its number; capture it again")
    doubts.append(
        f"Row {odd[0].index} is not written like the others, so a digit near it may be damaged; "
        "capture the log again."
    )


def _events(
    table: Table, model: Model | None, notes: list[str], doubts: list[str]
) -> list[Event | None]:
    flaws = [row.flaw for row in table.rows if row and row.flaw]
    if flaws:
        raise Unusable(flaws[0])
    _check_formats(table, doubts)
    if table.measure == "ticks":
        notes.append(ports.MICROSECONDS)
    if table.ticks_from_ms:
        notes.append(
            "The firmware's printf lacks the l modifier, so the ticks are read from the ms field."
        )
    if any(row and row.ticks < 0 for row in table.rows):
        notes.append("Ticks above 2^31 were printed as negative, and 2^32 was added to them.")
    names = tags.spellings((row.tag for row in table.rows if row), model)
    return [
        Event(names.get(row.tag, row.tag), row.ticks % WRAP if row.ticks < 0 else row.ticks)
        if row
        else None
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


def _agrees_with_totals(table: Table, events: list[Event | None], doubts: list[str]) -> bool:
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
    if sum(claimed.get(tag) == ticks for tag, ticks in sums.items()) > len(sums) / 2:
        doubts.append(_disagreement(sums.total(), table.totals.footer))
    return False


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
    if totals.flaw:
        raise Unusable(totals.flaw)
    if totals.footer is None:
        raise Unusable("the per-tag table is cut short before its total; capture it again")
    names = tags.spellings((row.tag for row in totals.rows), model)
    events = tuple(
        Event(names.get(row.tag, row.tag), row.ticks % WRAP) for row in totals.rows if not row.flaw
    )
    total, seen = sum(event.ticks for event in events), {event.tag for event in events}
    if model and (strange := seen - {operator.type for _, operator in model.operators()}):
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
    if model and (absent := {operator.type for operator in model.main.operators} - seen):
        raise OtherModel(f"the log is from another model: it has no {min(absent)}")
    if not model and (unknown := {tag for tag in seen if not tags.is_operator(tag)}):
        since += f" If {min(unknown)} is no custom operator, its ticks may be counted twice."
    return events, total, f"The log has only a per-tag table, so each row is a type. {since}"
