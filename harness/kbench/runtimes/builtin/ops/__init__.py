"""One module for each family of operators. Each lists its preparers in `OPERATORS`."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from types import ModuleType
from typing import Any

from kbench.runtimes.builtin.call import Prepare


def modules(package: str, folders: Iterable[str]) -> list[ModuleType]:
    """Those of a package that are no helpers, in the order of their names."""
    names = sorted(module.name for module in pkgutil.iter_modules(folders))
    return [importlib.import_module(f"{package}.{n}") for n in names if not n.startswith("_")]


def collect(package: str, folders: Iterable[str]) -> dict[str, Any]:
    """The `OPERATORS` of all a package's modules."""
    return {k: v for module in modules(package, folders) for k, v in module.OPERATORS.items()}


@cache
def preparers() -> dict[str, Prepare]:
    return collect(__name__, __path__)
