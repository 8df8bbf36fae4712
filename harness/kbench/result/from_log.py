"""`parse`: anyone's profiler log becomes a result, with no build."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast, get_args

from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.measures import Measure
from kbench.base.text import printable
from kbench.base.units import Quantity, parse_clock
from kbench.builder.image import ModelInfo
from kbench.config.options import check_choice
from kbench.log.lines import check_size, read_excerpt
from kbench.log.parser import read_log
from kbench.model.source import find_model
from kbench.result.assembly import GraphMismatch, assemble
from kbench.result.record import Result
from kbench.version import __version__

_LONG_LOG_BYTES = 2**24


def parse(
    log: PathLike,
    model: PathLike | None = None,
    *,
    measure: str | None = None,
    clock: Quantity | None = None,
) -> Result:
    """Reads a console capture; `-` is standard input.

    With `model`, rows are matched to its graph. `measure` says what the ticks counted, and
    `clock` how fast: in hertz, or as text such as `50MHz`.
    """
    clock_hz = None if clock is None else parse_clock(clock)
    if measure is not None:
        check_choice("measure", measure, get_args(Measure))
    source = None if model is None else find_model(model)
    graph = source.read() if source else None
    with _opened(log) as stream:
        seen = read_log(read_excerpt(stream), graph)
    try:
        result = assemble(seen, cast(Measure, measure) or seen.measure or "ticks", graph)
    except GraphMismatch as error:
        raise InputError(
            f"the log is from another model: its rows are not the operators of {model}; "
            "give the model that the firmware ran"
        ) from error

    notes = list(result.notes)
    if measure and seen.measure not in (None, measure):
        notes.append(f"--measure says {measure}, but the log itself points to {seen.measure}.")
    info = ModelInfo(printable(seen.model_name)) if seen.model_name else None
    if source and graph:
        info = ModelInfo(graph.name, graph.sha256, source.description)
    if seen.mismatches:
        reason = f"the firmware counted {seen.mismatches:,} bytes that differ from its reference"
        result = replace(result, outputs="mismatch", outputs_reason=reason)
    path = None if log == "-" else str(Path(log).absolute())
    result = replace(result, clock_hz=clock_hz)
    return replace(result, model=info, log=path, tools={"kbench": __version__}, notes=tuple(notes))


@contextlib.contextmanager
def _opened(log: PathLike) -> Iterator[BinaryIO]:
    if log == "-":
        yield sys.stdin.buffer
        return
    try:
        stream = Path(log).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read the log {log}: {error.strerror}; check the path") from error
    with stream:
        check_size(size := os.fstat(stream.fileno()).st_size)
        if size > _LONG_LOG_BYTES:
            progress.step(f"Reading {log}")
        yield stream
