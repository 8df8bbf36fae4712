"""One module for each family of operators. Each lists its preparers in `OPERATORS`."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from typing import Any

from kbench.runtimes.builtin.call import Prepare


def collect(package: str, folders: Iterable[str]) -> dict[str, Any]:
    """The `OPERATORS` of all a package's modules."""
    found: dict[str, Any] = {}
    for module in pkgutil.iter_modules(folders):
        if not module.name.startswith("_"):
            found.update(importlib.import_module(f"{package}.{module.name}").OPERATORS)
    return found


@cache
def preparers() -> dict[str, Prepare]:
    return collect(__name__, __path__)
