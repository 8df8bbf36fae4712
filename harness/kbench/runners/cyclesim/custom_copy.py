"""Copies a target file together with its models of custom hardware, for use in another place."""

import os
from pathlib import Path

from kbench.runners.cyclesim.custom_build import library_of
from kbench.target.loader import load_target
from kbench.target.writer import target_file

_FOLDER = "custom"


def with_its_models(path: Path, name: str) -> dict[str, bytes]:
    """The file as `name`, and all that its models read, by their paths from its new folder."""
    target = load_target(path)
    if not (units := target.custom_units):
        return {name: path.read_bytes()}
    sources = {source for unit in units for source in library_of(unit, target).sources}
    files = {os.path.normpath(source): source.read_bytes() for source in sources}
    files |= {f"{folder}/.keep": b"" for unit in units for folder in unit.include}
    root = os.path.commonpath([Path(each).parent for each in files])

    def moved(old: str) -> str:
        return Path(_FOLDER, os.path.relpath(old, root)).as_posix()

    copies = {moved(old): data for old, data in files.items()}
    return {name: target_file(target.without_board_text.with_models_moved(moved)), **copies}
