"""Decides what a log says: the last whole measurement in it, or why there is none."""

from dataclasses import replace

from kbench.base.errors import InputError
from kbench.log import ports, tables
from kbench.log.block_reader import read_blocks
from kbench.log.blocks import Boot, Log, Table
from kbench.log.failures import counter_fault, describe_failure
from kbench.log.inference import UNRELATED, Inference, OtherModel, Unusable, distance, looks_cut
from kbench.log.lines import MAX_LINES, Excerpt
from kbench.log.readout import Event, Readout
from kbench.log.session import is_session, sessions
from kbench.model.graph import Model

UNPROVED = (
    "Nothing in the log proves that the table is complete: a capture that is cut short looks the "
    "same. --model would prove it."
)
_MOST_TABLES_TRIED = 64  # bounds the time spent on a log whose every table is damaged
_SLACK = 0.01  # a total is the mean of several inferences, so it need not equal the last
_TICKS_BETWEEN_ROWS = 500  # the interpreter's own work, which can outweigh tiny operators
_MOST_ROWS = 0.8  # a table with this share of another's rows may be it, with some lost


class NoProfile(InputError):
    """The text is no profiler's, nor does it tell of a run that failed."""


def read_log(excerpt: Excerpt, model: Model | None) -> Readout:
    try:
        if is_session(excerpt.lines):
            return _own_report([line.replace("\0", "") for line in excerpt.lines])
        found = _foreign(read_blocks(excerpt), model)
    except Unusable as reason:
        raise InputError(str(reason)) from reason
    skipped = f"The log is long, so only its last {MAX_LINES:,} rows or so were read."
    return _noted(found, skipped) if excerpt.skips_start else found


def _noted(readout: Readout, *notes: str) -> Readout:
    return replace(readout, notes=(*readout.notes, *notes))


def _own_report(lines: list[str]) -> Readout:
    """kbench's firmware sums its report, so nothing in it has to be guessed."""
    boots = list(sessions(lines))
    last = boots[-1]
    failure = describe_failure(last, lambda *addresses: [None] * len(addresses))
    good = next((b for b in reversed(boots) if b.readout and b.build_id == last.build_id), None)
    if good is None or good.readout is None or last.error or last.trap:
        raise Unusable(
            f"{failure or 'the log is cut short before the end of the report'}; run it again"
        )
    if fault := counter_fault(good.readout):
        raise Unusable(fault)
    which = "last whole one" if good is not last else "last"
    several = f"The log holds {len(boots):,} runs. This is the {which}."
    found = replace(good.readout, may_be_cut=good is not last)
    return _noted(found, several) if len(boots) > 1 else found


def _foreign(log: Log, model: Model | None) -> Readout:
    boots = [boot for boot in log.boots if boot.has_numbers or boot.failure]
    if not boots:
        raise NoProfile(_nothing_found(log))
    # What came before a failure is from another run, and perhaps from another image.
    if boots[-1].failure:
        raise Unusable(boots[-1].failure)
    boot, found = _last_whole(boots, model)
    if len(boots) > 1:
        which = "last" if boot is boots[-1] else "last that has a whole inference"
        found = _noted(found, f"The log holds {len(boots):,} boots. This is the {which}.")
    return replace(
        found,
        # Rows in a unit of time stay so, whichever simulator printed them.
        measure=found.measure if found.measure == "ticks" else log.measure or found.measure,
        may_be_cut=found.may_be_cut or boot is not boots[-1],
        arena=boot.arena,
        model_name=boot.name,
        mismatches=boot.mismatches,
    )


def _nothing_found(log: Log) -> str:
    if log.is_benchmark_model:
        return (
            "this is the output of TFLite's benchmark_model, which times a host in milliseconds "
            "and holds no cycles; give a capture of TFLM's MicroProfiler"
        )
    if arena := log.boots[-1].arena:
        return f"the log has an arena print-out ({arena:,} bytes) but no profile; call LogCsv() too"
    return "the log has no profiler output; capture what MicroProfiler's LogCsv() or Log() prints"


def _operator_tables(boot: Boot) -> list[Table | None]:
    return [table for table in boot.tables if not tables.is_side_table(table)]


def _last_whole(boots: list[Boot], model: Model | None) -> tuple[Boot, Readout]:
    candidates = [
        (boot, table)
        for boot in boots[-_MOST_TABLES_TRIED:]
        if not boot.failure
        for table in _operator_tables(boot) or [None]
    ][-_MOST_TABLES_TRIED:]
    reasons: list[Unusable] = []
    for position in reversed(range(len(candidates))):
        boot, table = candidates[position]
        try:
            if table is None:
                return boot, _totals_only(boot, model)
            earlier = candidates[position - 1][1] if position else None
            found = _from_table(boot, table, earlier, model)
        except Unusable as reason:
            reasons.append(reason)
            if boot.total is not None and not isinstance(reason, OtherModel):
                return boot, _noted(_kelvin_total(boot), f"There are no operators: {reason}.")
            if table and (cycles := table.cfu_cycles) and not isinstance(reason, OtherModel):
                found = Readout(iterations=(cycles,), measure="cycles")
                return boot, _noted(found, f"There are no operators: {reason}.")
            continue
        if reasons:
            is_cut = found.may_be_cut or not isinstance(reasons[0], OtherModel)
            found = replace(found, may_be_cut=is_cut)
            found = _noted(
                found, f"The last table could not be used: {str(reasons[0]).split(';')[0]}."
            )
        if len(boot.tables) > 1:
            found = _noted(
                found, f"Of {len(boot.tables):,} tables, only the last whole one is counted."
            )
        return boot, found
    raise reasons[0]


def _from_table(boot: Boot, table: Table, earlier: Table | None, model: Model | None) -> Readout:
    base = _kelvin_total(boot) if boot.total is not None else Readout()
    total = None if base.total is None else round(base.total)
    inference = tables.read_table(table, model, total)
    ticks = sum(event.ticks for event in inference.events)
    base = replace(base, events=inference.events, doubts=inference.doubts, measure=table.measure)
    base = _noted(base, *inference.notes, *inference.doubts)
    if boot.run_cycles and table is boot.tables[-1]:
        around = f"With the work between operators, the inference took {boot.run_cycles:,} cycles."
        base = _noted(base, around)
    if total is not None:
        _check_against_total(inference, ticks, total)
        return base
    if scale := tables.cfu_scale(table, ticks):
        assert table.cfu_cycles is not None
        events = tables.scaled(inference.events, scale)
        note = f"CFU Playground's tick is {scale:,} cycles: rows are scaled back, and that coarse."
        found = replace(base, events=events, iterations=(table.cfu_cycles,), measure="cycles")
        return _noted(found, note) if scale > 1 else found
    if boot.is_kelvin and inference.count == 1 and not model:
        raise Unusable("the log is cut short in the warm-up's rows; capture it again")
    if earlier and _is_part_of(inference, table, earlier, model):
        raise Unusable("the table is cut short, or has lost rows; capture it again")
    if inference.is_proved_whole or (earlier and _has_same_tags(table, earlier)):
        return replace(base, may_be_cut=not inference.is_last)
    return _noted(replace(base, may_be_cut=True), UNPROVED)


def _has_same_tags(table: Table, earlier: Table) -> bool:
    return [row and row.tag for row in table.rows] == [row and row.tag for row in earlier.rows]


def _check_against_total(inference: Inference, ticks: int, total: int) -> None:
    if not inference.is_last:
        raise Unusable("rows of the timed inference are missing")
    if total - ticks >= tables.WRAP * (1 - _SLACK):
        raise Unusable("an operator took more than 2^32 ticks, and the table's 32 bits wrapped")
    is_most_of_total = total / 2 <= ticks <= total * (1 + _SLACK)
    if not is_most_of_total and abs(total - ticks) > _TICKS_BETWEEN_ROWS * len(inference.events):
        raise Unusable(f"the rows add up to {ticks:,}, which does not fit the total")


def _is_part_of(inference: Inference, table: Table, earlier: Table, model: Model | None) -> bool:
    """Whether the table before shows that this one lacks rows, or the digits of its last."""
    if inference.count > 1 or (inference.is_proved_whole and not table.ends_in_mid_line):
        return False
    try:
        before: list[Event | None] = list(tables.read_table(earlier, model, None).events)
    except Unusable:
        return False
    now: list[Event | None] = list(inference.events)
    tags, remaining = [event.tag for event in inference.events], (e.tag for e in before if e)
    if len(now) >= len(before):
        last, same = inference.events[-1], [e and e.tag for e in before] == tags
        return same and table.ends_in_mid_line and looks_cut(last, before[-1])
    if not table.is_numbered and len(now) > _MOST_ROWS * len(before):
        return all(tag in remaining for tag in tags)
    is_start = [event and event.tag for event in before[: len(now)]] == tags
    return is_start and distance(before, now[: -1 if table.ends_in_mid_line else None]) < UNRELATED


def _kelvin_total(boot: Boot) -> Readout:
    assert boot.total is not None
    count = boot.iterations or (round(boot.total / boot.average) if boot.average else None)
    if not boot.total:
        raise Unusable("the total is zero: the run failed, or mcycle does not count")
    if count is None:
        raise Unusable("the log has a total but not its number of iterations; capture it again")
    if not count or boot.average not in (None, boot.total // count):
        raise Unusable(
            "the total and the average disagree, so the log is damaged; capture it again"
        )
    if count == 1:
        return Readout(iterations=(boot.total,), total=boot.total)
    note = f"The log has only the total of {count:,} inferences, so this is their mean."
    return Readout(total=boot.total // count, notes=(note,))


def _esp_times(times: dict[str, int]) -> Readout:
    events = tuple(Event(tag, times[n]) for n, tag in ports.ESP_TYPES.items() if times.get(n))
    if not 0 < sum(event.ticks for event in events) <= times["Total"]:
        raise Unusable("ESP's times by type are zero, or more than their total; capture it again")
    found = Readout(events=events, total=times["Total"], events_are_types=True, measure="ticks")
    return _noted(found, ports.ESP_TIMES)


def _totals_only(boot: Boot, model: Model | None) -> Readout:
    if boot.total is not None:
        return _kelvin_total(boot)
    if boot.run_cycles:
        return Readout(iterations=(boot.run_cycles,), measure="cycles")
    if len(boot.esp_times) > 1 and not boot.tag_totals:
        return _esp_times(boot.esp_times)
    # The generic benchmark sums its set-up steps in a table of the same form.
    found = [t for t in boot.tag_totals if not any("::" in row.tag for row in t.rows)]
    if not found:
        if boot.tables:
            raise Unusable("the log times only the set-up, and no operator; capture it again")
        raise Unusable("the log has no table of operators; capture it again")
    whole = [totals for totals in found if totals.footer is not None] or found
    events, total, note = tables.read_tag_totals(whole[-1], model)
    return Readout(events=events, total=total, events_are_types=True, notes=(note,))
