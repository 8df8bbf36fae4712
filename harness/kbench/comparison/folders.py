"""Finds the results in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from kbench.base import storage
from kbench.base.errors import InputError
from kbench.builder.image import ELF, MANIFEST, open_image
from kbench.comparison.folder_logs import read_logs
from kbench.model.source import ModelLike
from kbench.result.record import Result, load, read_result_bytes

# Any one will do, so that a result which has lost a key is refused and not passed over.
_RESULT_KEYS = {"measure", "cycles", "ops"}


def read_folder(
    folder: Path, model: ModelLike | None = None, measure: str | None = None
) -> dict[str, Result]:
    """Results by relative name: those saved there, or else each build's latest; and its logs."""
    files, builds, others = [], [], []
    for place, names in _walk(folder):
        if is_build(place):
            builds.append(place)
        # The logs of builds and sweeps belong to their results, or to runs that failed.
        is_of_sweep = place.name == "logs" and (place.parent / "sweep.csv").exists()
        if not (is_of_sweep or any(place.is_relative_to(build) for build in builds)):
            others += [place / name for name in names]
        files += [place / name for name in names if name.lower().endswith(".json")]
    found = {path: load(path) for path in files if _is_result(path)}
    found = found or {build: _latest(build) for build in builds}
    found |= read_logs(others, found, model, measure)
    if not found:
        raise InputError(
            f"the folder {folder} holds no result or log; save some there with the --json of "
            "`kbench run` or `kbench parse`"
        )
    return {
        path.relative_to(folder).as_posix() if path != folder else folder.resolve().name: result
        for path, result in sorted(found.items())
    }


def is_build(folder: Path) -> bool:
    """Any two signs will do, since a build that failed or was archived lacks some."""
    return sum((folder / name).exists() for name in (MANIFEST, ELF, "build.ninja", "runs")) >= 2


def _walk(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}; check the path")

    for place, folders, names in os.walk(folder, onerror=refuse):
        skipped = "runs" if is_build(Path(place)) else None
        folders[:] = [name for name in folders if name[0] != "." and name != skipped]
        yield Path(place), [name for name in names if name[0] != "."]


def _is_result(path: Path) -> bool:
    data = read_result_bytes(path)
    try:
        document = msgspec.json.decode(storage.decode_text(data))
    except (msgspec.DecodeError, RecursionError):
        return True  # it may have been one, and loading it says what is wrong
    return isinstance(document, dict) and not _RESULT_KEYS.isdisjoint(document)


def _latest(build: Path) -> Result:
    """An earlier run must not stand in for one that failed, or that was never made."""

    def started(run: Path) -> tuple[list[str], int]:
        return run.name.split("-")[:2], run.stat().st_mtime_ns

    runs = [run for run in build.glob("runs/*") if run.is_dir()]
    if runs and (path := max(runs, key=started) / "result.json").is_file():
        result = load(path)
        if result.build_id == open_image(build).manifest.build_id:
            return result
    raise InputError(f"the build in {build} was not run, or its last run failed; run it again")
