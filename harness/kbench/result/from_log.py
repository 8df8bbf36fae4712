"""Anyone's profiler log becomes a result, with no build."""

import contextlib
import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast, get_args

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.measures import Measure
from kbench.base.text import printable
from kbench.config.kinds import check_choice
from kbench.config.settings import Settings
from kbench.log.lines import Excerpt, check_size, read_excerpt
from kbench.log.parser import read_log
from kbench.log.readout import Readout
from kbench.model.graph import Model
from kbench.model.source import ModelLike, find_model
from kbench.result.assembly import GraphMismatch, assemble, operators_of
from kbench.result.build_facts import ModelInfo
from kbench.result.provenance import stamp
from kbench.result.record import Op, Result
from kbench.version import __version__

_LONG_LOG_BYTES = 2**24
_GZIP_START = b"\x1f\x8b\x08"


def result_of_log(
    log: PathLike, model: ModelLike | None, measure: str | None, settings: Settings
) -> Result:
    check_measure(measure)
    source = None if model is None else find_model(model)
    graph = source.read(settings.build.signature) if source else None
    seen = readout_of_log(log, graph)
    try:
        ops = operators_of(seen, graph)
    except GraphMismatch as error:
        raise InputError(
            "the log is from another model: its rows are not the operators of "
            f"{source and (source.path or source.name)}; give the model that the firmware ran"
        ) from error
    info = ModelInfo(printable(seen.model_name)) if seen.model_name else None
    if source and graph:
        info = ModelInfo(graph.name, graph.sha256, source.description, graph.signature)
    return result_of_readout(log, seen, ops, info, measure, settings)


def check_measure(measure: str | None) -> None:
    if measure is not None:
        check_choice("measure", measure, get_args(Measure))


def readout_of_log(log: PathLike, graph: Model | None) -> Readout:
    with _opened(log) as stream:
        return read_log(_excerpt(stream), graph)


def result_of_readout(
    log: PathLike,
    seen: Readout,
    ops: tuple[Op, ...],
    info: ModelInfo | None,
    measure: str | None,
    settings: Settings,
) -> Result:
    measure_used, rate = measure or seen.measure or "ticks", seen.timer_hz
    if measure_used == "ticks" and rate and settings.run.clock not in (None, rate):
        raise InputError(
            f"the log counts a timer's ticks at {rate:,} Hz, so another --clock would give wrong "
            f"times; give --clock {rate}, or drop it"
        )
    notes = []
    if measure and seen.measure not in (None, measure):
        notes.append(f"--measure says {measure}, but the log itself points to {seen.measure}.")
    wrong = f"the firmware counted {seen.mismatches:,} bytes that differ from its reference"
    return assemble(
        seen,
        ops,
        notes,
        measure=measure_used,
        outputs="mismatch" if seen.mismatches else "unchecked",
        outputs_reason=wrong if seen.mismatches else None,
        clock_hz=settings.run.clock,
        model=info,
        doubts=seen.doubts,
        may_be_cut=seen.may_be_cut,
        log=None if log == "-" else str(Path(log).absolute()),
        tools={"kbench": __version__},
        provenance=stamp(settings.handling.label, settings.origins()),
    )


def _excerpt(stream: BufferedReader) -> Excerpt:
    # A program may have put a stream with no `peek` in the place of standard input.
    if not (hasattr(stream, "peek") and stream.peek(len(_GZIP_START)).startswith(_GZIP_START)):
        return read_excerpt(stream)
    try:
        return read_excerpt(cast(BinaryIO, gzip.GzipFile(fileobj=stream)))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError("the log's gzip data is cut short or damaged; copy it again") from error


@contextlib.contextmanager
def _opened(log: PathLike) -> Iterator[BufferedReader]:
    if log == "-":
        yield cast(BufferedReader, sys.stdin.buffer)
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
