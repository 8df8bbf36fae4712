"""kbench shows where a TensorFlow Lite Micro model spends its cycles on a RISC-V core.

The names in `__all__` are the public API. The submodules are private.
"""

import importlib
from typing import TYPE_CHECKING

from kbench.base.display import VIEWS as _VIEWS
from kbench.base.errors import BuildError, InputError, KbenchError, RunError
from kbench.version import __version__

if TYPE_CHECKING:
    from kbench.advice.record import Advice
    from kbench.api.advise import advise
    from kbench.api.build import build
    from kbench.api.compare import compare
    from kbench.api.export import export
    from kbench.api.parse import parse
    from kbench.api.report import report
    from kbench.api.run import run
    from kbench.api.sim import sim
    from kbench.api.sweep import sweep
    from kbench.builder.image import Image
    from kbench.comparison.outcome import Outcome
    from kbench.exports.record import Export
    from kbench.result.record import Op, Result, load
    from kbench.sweeps.sweep import Sweep

__all__ = [
    "Advice",
    "BuildError",
    "Export",
    "Image",
    "InputError",
    "KbenchError",
    "Op",
    "Outcome",
    "Result",
    "RunError",
    "Sweep",
    "__version__",
    "advise",
    "build",
    "compare",
    "export",
    "load",
    "parse",
    "report",
    "run",
    "sim",
    "sweep",
]

# Loaded on first use, so that `kbench --help` does not wait for numpy.
_HOMES = {
    "Advice": "advice.record",
    "Export": "exports.record",
    "Image": "builder.image",
    "Op": "result.record",
    "Outcome": "comparison.outcome",
    "Result": "result.record",
    "Sweep": "sweeps.sweep",
    "advise": "api.advise",
    "build": "api.build",
    "compare": "api.compare",
    "export": "api.export",
    "load": "result.record",
    "parse": "api.parse",
    "report": "api.report",
    "run": "api.run",
    "sim": "api.sim",
    "sweep": "api.sweep",
}

_VIEWS.update(
    Advice="kbench.advice.notebook",
    Outcome="kbench.reports.notebook.comparison",
    Result="kbench.reports.notebook.result",
    Sweep="kbench.sweeps.notebook",
)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"kbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
