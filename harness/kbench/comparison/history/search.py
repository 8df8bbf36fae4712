"""Finds the results under a folder that holds other files too."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from kbench.base import progress, storage
from kbench.base.errors import InputError
from kbench.result.record import Result, decode_result, read_result_bytes


class _Marks(msgspec.Struct):
    """The keys that a result has, and a manifest, a comparison and advice have not."""

    measure: msgspec.Raw
    ops: msgspec.Raw


def results_under(folder: Path) -> dict[Path, Result]:
    """One damaged file does not cost the whole history: it is left out, with a warning."""
    found = {}
    for path in sorted(_json_files(folder), key=_with_numbers_in_order):
        try:
            data = read_result_bytes(path)
            if _is_result(storage.decode_text(data)):
                found[path] = decode_result(data, path)
        except InputError as error:
            progress.warn(f"left out of the report: {error}")
    if not found:
        raise InputError(
            f"the folder {folder} holds no result; save some there with `kbench sweep -o`, or "
            "with the --json of `kbench run`"
        )
    return found


def _json_files(folder: Path) -> Iterator[Path]:
    def warn(error: OSError) -> None:
        progress.warn(f"left out of the report: cannot read {error.filename}: {error.strerror}")

    for place, folders, names in os.walk(folder, onerror=warn):
        folders[:] = [name for name in folders if name[0] != "."]
        paths = (Path(place, name) for name in names if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() == ".json" and path.is_file())


def _with_numbers_in_order(path: Path) -> list[str | int]:
    """So that `9.json` comes before `10.json`."""
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_result(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=_Marks)
    except msgspec.ValidationError:
        return False
    except (msgspec.DecodeError, RecursionError):
        return '"format_version"' in text  # it may have been one, and loading says what is wrong
    return True
