"""Results as a Chrome JSON trace, which Perfetto opens. Each result is one process."""

import json
from collections.abc import Iterator, Mapping

from kbench.reports import summary, timeline
from kbench.result.frames import shapes, tensor_name
from kbench.result.record import Result

_INFERENCE_TRACK, _OPERATOR_TRACK = 1, 2

_Event = dict[str, object]


def format_trace(results: Mapping[str, Result]) -> str:
    events = [
        {"pid": process, **event}
        for process, (label, result) in enumerate(results.items(), 1)
        for event in _events(label, result.inference)
    ]
    return json.dumps({"traceEvents": events}, separators=(",", ":")) + "\n"


def _scale(result: Result) -> str:
    """The format knows only microseconds, so every track says what they stand for."""
    if not result.clock_hz:
        return f"not time: 1 us = 1 {result.measure.removesuffix('s')}"
    assumption = ", if each took one cycle" if result.measure == "instructions" else ""
    return f"{result.measure} at {result.clock_hz / 1e6:g} MHz{assumption}"


def _events(label: str, result: Result) -> Iterator[_Event]:
    def name(kind: str, track: int, text: str) -> _Event:
        return {"ph": "M", "name": f"{kind}_name", "tid": track, "args": {"name": text}}

    def span(title: str, track: int, start: float, end: float, **details: object) -> _Event:
        # Whole nanoseconds, as Perfetto keeps them, so that rounding cannot break the nesting.
        first, last = (round(at * 1e9 / (result.clock_hz or 1e6)) for at in (start, end))
        args = {key: value for key, value in details.items() if value not in (None, "")}
        times = {"ts": first / 1000, "dur": (last - first) / 1000}
        return {
            "ph": "X",
            "name": title,
            "cat": result.measure,
            "tid": track,
            **times,
            "args": args,
        }

    yield name("process", 0, ": ".join(dict.fromkeys([label, summary.title(result)])))
    whole = "Program" if result.program and not result.ops else "Inference"
    yield name("thread", _INFERENCE_TRACK, f"{whole} ({_scale(result)})")
    yield span(
        whole,
        _INFERENCE_TRACK,
        0,
        result.cycles,
        count=result.cycles,
        measure=result.measure,
        outputs=summary.outputs_sentence(result),
        notes=" ".join([summary.measure_sentence(result), *result.notes]),
        layout=timeline.ONLY_TYPES if result.ops_are_types else timeline.LAYOUT,
    )
    if result.ops:
        rows = "Sums by type, in no order" if result.ops_are_types else "Operators, laid end to end"
        yield name("thread", _OPERATOR_TRACK, f"{rows} ({_scale(result)})")
    for piece in timeline.slices(result):
        op = piece.op
        yield span(
            op.op,
            _OPERATOR_TRACK,
            piece.start,
            piece.end,
            count=op.cycles,
            measure=result.measure,
            index=None if result.ops_are_types else piece.number,
            macs=op.macs,
            shapes=" -> ".join(filter(None, shapes(op))),
            output=tensor_name(op),
            layer=op.name,
        )
