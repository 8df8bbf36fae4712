"""Finds the models in a folder. None is left out in silence, since a gate would not see it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from kbench.base import progress
from kbench.base.digests import digest, digest_of_file
from kbench.base.errors import InputError
from kbench.base.files import read_limited
from kbench.model import c_arrays
from kbench.model.source import MAX_MODEL_BYTES

_FORK = "._"  # macOS keeps a file's attributes under its name with this in front
_LEAST_BYTES = 128  # a shorter array is a placeholder, or a test of the identifier


def models_below(tree: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(
            f"cannot look for models in {error.filename}: {error.strerror}; "
            "make it readable, or name the other folders"
        )

    found, sources = [], []
    for place, folders, names in os.walk(tree, onerror=refuse):
        files = [Path(place, name) for name in names if not name.startswith(_FORK)]
        found += [file for file in files if file.name.lower().endswith(".tflite")]
        sources += [file for file in files if file.name.lower().endswith(c_arrays.SUFFIXES)]
        for link in (Path(place, name) for name in folders):
            if os.path.islink(link) and not link.resolve().is_relative_to(tree.resolve()):  # noqa: PTH114 (Path's raises)
                progress.warn(f"the link {link} is not followed; name it to sweep its models")
    return sorted([*found, *_arrays(sorted(sources), found)])


def _arrays(sources: list[Path], files: list[Path]) -> Iterator[Path]:
    """An array that is a copy of another model in the folder would only be measured twice."""
    known: dict[str, Path] | None = None
    for source in sources:
        try:
            text = read_limited(source, "source", MAX_MODEL_BYTES) if source.is_file() else b""
        except InputError as error:
            progress.warn(f"no model was looked for in {source}: {error}")
            continue
        arrays = c_arrays.model_arrays(text)
        for array in arrays:
            path = source.with_name(f"{source.name}:{array.name}") if len(arrays) > 1 else source
            if (array.elements.count(b",") + 1) * array.width < _LEAST_BYTES:
                continue
            known = known or {digest_of_file(file): file for file in files}
            with contextlib.suppress(InputError):  # its runs will fail, and say why
                if (first := known.setdefault(digest(array.data(str(source))), path)) != path:
                    progress.notice(f"{path} is left out, since it holds the same model as {first}")
                    continue
            yield path
