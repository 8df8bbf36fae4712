"""Finds the models in a folder. None is left out in silence, since a gate would not see it."""

import os
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError

_FORK = "._"  # macOS keeps a file's attributes under its name with this in front


def models_below(tree: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(
            f"cannot look for models in {error.filename}: {error.strerror}; "
            "make it readable, or name the other folders"
        )

    found = []
    for place, folders, names in os.walk(tree, onerror=refuse):
        models = (name for name in names if name.lower().endswith(".tflite"))
        found += [Path(place, name) for name in models if not name.startswith(_FORK)]
        for link in (Path(place, name) for name in folders):
            if os.path.islink(link) and not link.resolve().is_relative_to(tree.resolve()):  # noqa: PTH114 (Path's raises)
                progress.warn(f"the link {link} is not followed; name it to sweep its models")
    return sorted(found)
