"""The two sides of a comparison: each a result, a log or a folder."""

import re
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kbench.base import storage
from kbench.base.errors import InputError, KbenchError
from kbench.base.files import PathLike
from kbench.comparison.folder_logs import LOG_SUFFIXES
from kbench.comparison.folders import is_build, read_folder
from kbench.comparison.outcome import Outcome, judge
from kbench.comparison.pairing import pair_names
from kbench.comparison.policy import Policy
from kbench.config.settings import Settings
from kbench.log.lines import check_size
from kbench.model.source import ModelLike
from kbench.result.record import Result, decode_result, read_result_bytes

_SNIFFED_BYTES = 256


@dataclass(frozen=True)
class _Side:
    results: dict[str, Result]
    is_log: bool = False
    is_folder: bool = False


def compare_sides(
    base: Result | PathLike,
    new: Result | PathLike,
    model: ModelLike | None,
    measure: str | None,
    policy: Policy,
) -> Outcome:
    if base == new == "-":
        raise InputError("only one side can be standard input; give the other as a file")
    before, after = _side("BASE", base, model, measure), _side("NEW", new, model, measure)
    if (model or measure) and not (before.is_log or after.is_log):
        option = "--model" if model else "--measure"
        raise InputError(f"{option} applies to a log, and neither side is one; leave it out")
    names = pair_names(before.results, after.results)
    is_one_pair = len(before.results) == len(after.results) == 1
    if is_one_pair and not (before.is_folder and after.is_folder):
        names = dict(zip(before.results, after.results, strict=True))
    return judge(before.results, after.results, names, policy)


def _side(
    label: str, source: Result | PathLike, model: ModelLike | None, measure: str | None
) -> _Side:
    if isinstance(source, Result):
        return _Side({label: source})
    if source == "":  # an unset variable in a script, which would mean the working folder
        raise InputError(f"{label} is empty; give a result, a log or a folder")
    path = Path(source)
    try:
        if source != "-" and path.is_dir():
            results = read_folder(path, model, measure)
            has_log = any(Path(name).suffix.lower() in LOG_SUFFIXES for name in results)
            return _Side(results, is_log=has_log, is_folder=not is_build(path))
        if source != "-" and path.is_file():
            return _file(label, str(source), path, model, measure)
        # A pipe can be read only once, and its start is needed to tell what it holds.
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, label)
            with nullcontext(sys.stdin.buffer) if source == "-" else path.open("rb") as stream:
                _spool(stream, copy)
            return _file(label, str(source), copy, model, measure)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}; check the path") from error


def _spool(stream: BinaryIO, path: Path) -> None:
    with path.open("wb") as copy:
        while chunk := stream.read(2**20):
            copy.write(chunk)
            check_size(copy.tell())


def _file(label: str, name: str, path: Path, model: ModelLike | None, measure: str | None) -> _Side:
    with path.open("rb") as stream:
        start = storage.decode_text(stream.read(_SNIFFED_BYTES))
    if path.suffix.lower() == ".json" or re.match(r'\s*\{\s*"', start):
        return _Side({name: decode_result(read_result_bytes(path), name)})
    from kbench.result.from_log import result_of_log

    try:
        return _Side({name: result_of_log(path, model, measure, Settings({}))}, is_log=True)
    except KbenchError as error:
        error.args = (f"{label} ({name}): {error}",)
        raise
