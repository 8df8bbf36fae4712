"""A build of the simulator that also has the cores in tests/data."""

from functools import cache
from pathlib import Path

import pytest

from kbench.runners.cyclesim import host
from support import ROOT


@cache
def simulator_with_toy_cores(folder: Path) -> Path:
    """The other sources stay where they are, so that zig finds their objects in its cache."""
    sources = [*host._sources("*.cc"), *sorted(ROOT.glob("tests/data/*_core.cc"))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(host, "_sources", lambda _: sources)
        host._build(program := folder / "cyclesim-with-toy-cores")
    return program
