"""The headline facts of a result, worded once for every report."""

from collections import Counter

from kbench.base.measures import MEANINGS
from kbench.base.text import count, plural
from kbench.config.settings import origin_sentences, shown
from kbench.reports import arenas
from kbench.reports.budget import region_line, repacking_line
from kbench.reports.numbers import percent
from kbench.reports.outputs import match_sentence, value_lines
from kbench.result.kernels import reasons, share_outside
from kbench.result.record import Result
from kbench.runners.catalog import RUNNERS

TIME_ASSUMES = {
    "instructions": ", if every instruction took one cycle; a real core will differ",
    "modelled cycles": ", by the timing model",
    "cycles": "",
    "ticks": ", if the log's timer ticks at that rate",
}


def kernel_names(result: Result) -> str | None:
    return " then ".join(result.kernel_stack) or result.kernels


def title(result: Result) -> str:
    name = result.name or "Profile"
    where = f" on {result.target}" if result.target else ""
    kernels = f", {stack} kernels" if (stack := kernel_names(result)) else ""
    return name + where + (f" ({result.runtime} runtime{kernels})" if result.runtime else "")


def measure_sentence(result: Result) -> str:
    if result.timer_hz and result.measure == "ticks":
        return f"The counts are ticks of the board's timer at {result.timer_hz:,} Hz, not cycles."
    if result.runner is None and result.measure == "instructions":
        return "The simulator behind the log " + MEANINGS[result.measure] + "."
    runner = RUNNERS.get(result.runner or "")
    source = runner.title if runner else f"The {result.runner or 'log'}"
    return f"{source} {MEANINGS[result.measure]}."


def facts(result: Result) -> list[tuple[str, str]]:
    """Labelled lines. Those that the result has nothing for are left out."""

    def counted(value: float | None) -> str | None:
        return None if value is None else f"{count(value)} {result.measure}"

    lines = [
        ("Model", result.model.description if result.model else None),
        ("Set-up", counted(result.setup_cycles)),
        ("First inference", counted(result.first_cycles)),
        (total_label(result), counted(result.cycles)),
        *_program_facts(result),
        ("Time", _time(result)),
        ("Samples", _samples(result)),
        ("Fast path", _fast_path(result)),
        ("Vector unit", _vector_share(result)),
        ("Repacked", result.repacking and repacking_line(result.repacking)),
        ("Weights in", _weights(result)),
        ("Profiler cost", _profiler_cost(result)),
        ("Arena", arenas.used_line(result)),
        (arenas.TFLM_LABEL, arenas.needed_line(result)),
        ("Stack", result.stack_bytes and f"{result.stack_bytes:,} bytes at its high-water mark"),
    ]
    for use in result.memory:
        sections = ", ".join(f"{name} {size:,}" for name, size in use.sections.items())
        lines.append((f"Memory: {use.name}", sections and f"{region_line(use)}: {sections}"))
    if result.provenance:
        lines.append(("Settings", "; ".join(origin_sentences(result.provenance.settings))))
        lines.append(("Labels", shown(result.provenance.labels)))
    lines += [*value_lines(result), ("Outputs", outputs_sentence(result)), ("Log", result.log)]
    return [(label, str(text)) for label, text in lines if text]


def total_label(result: Result) -> str:
    if result.program:
        return "Until the timeout" if result.program.is_timed_out else "Total"
    return "Inference" if result.warmup in (None, 0) else "Steady state"


def _program_facts(result: Result) -> list[tuple[str, str | None]]:
    if not (program := result.program):
        return []
    logged = f"{count(program.log_cycles or 0)} {program.log_measure}, by the program's own log"
    return [
        ("Counted", program.span),
        ("Instructions", None if result.measure == "instructions" else count(program.instructions)),
        ("One inference", program.log_measure and logged),
    ]


def verdict_facts(result: Result) -> list[tuple[str, str]]:
    """What a report of only a part must still say of the whole."""
    return [("Outputs", outputs_sentence(result)), *(("Failed", s) for s in result.shortfalls)]


def outputs_sentence(result: Result) -> str:
    if result.outputs == "unchecked" and not result.runner:
        return "unchecked, since only a log was read"
    if result.outputs == "match":
        return match_sentence(result)
    return ": ".join(filter(None, [result.outputs, result.outputs_reason]))


def _time(result: Result) -> str | None:
    return " per inference ".join(time_and_basis(result) or ())


def time_and_basis(result: Result) -> tuple[str, str] | None:
    """How long the count lasts, and the clock and the assumption that this rests on."""
    if not result.clock_hz:
        return None
    return duration(result), f"at {clock(result)}{TIME_ASSUMES[result.measure]}"


def duration(result: Result) -> str:
    """Empty with no clock, as is `clock`."""
    units = {"s": 1, "ms": 1e-3, "us": 1e-6}
    return _scaled(result.cycles / result.clock_hz, units, 4) if result.clock_hz else ""


def clock(result: Result) -> str:
    units = {"GHz": 1e9, "MHz": 1e6, "kHz": 1e3, "Hz": 1}
    return _scaled(result.clock_hz, units, 9) if result.clock_hz else ""


def _scaled(value: float, units: dict[str, float], digits: int) -> str:
    """In the largest of `units` that gives at least 1."""
    unit = next((name for name, size in units.items() if value >= size), [*units][-1])
    return f"{float(f'{value / units[unit]:.{digits}g}'):,.12g} {unit}"


def _fast_path(result: Result) -> str | None:
    if not result.has_fast_path:
        return None
    counts = (
        f"{plural(result.fast_operators or 0, 'operator')}; {len(result.fallbacks):,} fell back"
    )
    if result.kernel_stack:
        ran = Counter(each.kernels for each in result.assignments)
        counts += f" ({', '.join(f'{ran[name]:,} ran on {name}' for name in result.kernel_stack)})"
    if (outside := share_outside(result.ops)) is not None:
        return f"{counts}. {percent(outside)} of the operators' {result.measure} are outside it"
    fell_back = dict.fromkeys(fallback.reason for fallback in result.fallbacks)
    told = {(fallback.subgraph, fallback.index) for fallback in result.fallbacks}
    others = [a for a in result.assignments if a.declines and (a.subgraph, a.index) not in told]
    declined = dict.fromkeys(f"{a.op} ({reasons(a.declines, result.kernel_stack)})" for a in others)
    line = ": ".join(filter(None, [counts, "; ".join(fell_back)]))
    return f"{line}. Declined: {', '.join(declined)}" if declined else line


def _weights(result: Result) -> str | None:
    """Rows say this of each operator, where there are any."""
    found: dict[str, list[str]] = {use.name: [] for use in result.memory}
    for each in () if result.ops else result.operator_weights:
        for region in each.regions:
            number = f"{each.subgraph}:{each.index}" if each.subgraph else str(each.index)
            found.setdefault(region, []).append(number)
    return "; ".join(f"{name} for operators {', '.join(ops)}" for name, ops in found.items() if ops)


def _vector_share(result: Result) -> str | None:
    if result.vector_share is None:
        return None
    return f"{percent(result.vector_share)} of the instructions, as measured"


def _samples(result: Result) -> str | None:
    if not (found := result.statistics):
        return None
    figures = ("count", "min", "median", "mean", "max", "deviation")
    return ", ".join(f"{name} {count(getattr(found, name))}" for name in figures)


def _profiler_cost(result: Result) -> str | None:
    if not (cost := result.profiler_cost):
        return None
    rows = [row for op in result.ops for _, row in op.walk()]
    operators = sum(not row.entries for row in rows)
    entries = sum(row.entries or 0 for row in rows)  # a region is timed each time round
    timed = plural(operators, "operator")
    timed += f" and {plural(entries, 'region visit')}" if entries else ""
    return (
        f"{cost.per_operator * (operators + entries):,} {result.measure} for {timed}, not "
        f"subtracted: {cost.per_operator:,} each, {cost.inside_operator:,} of them inside its row"
    )
