"""One module for each family of operators. Each lists its preparers in `OPERATORS`."""

import importlib
import pkgutil
from functools import cache

from kbench.render.builtin.call import Prepare


@cache
def preparers() -> dict[str, Prepare]:
    found: dict[str, Prepare] = {}
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            found.update(importlib.import_module(f"{__name__}.{module.name}").OPERATORS)
    return found
