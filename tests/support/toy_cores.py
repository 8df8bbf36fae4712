"""A build of the simulator that also has the cores in tests/data."""

import shutil
from functools import cache
from pathlib import Path

import pytest

from kbench.base import resources
from kbench.runners.cyclesim import host
from support import ROOT


@cache
def simulator_with_toy_cores(folder: Path) -> Path:
    sources = shutil.copytree(resources.SIM, folder / "toy-cores/sim")
    for name in ("toy", "cached"):
        (sources / "cores" / name).mkdir()
        shutil.copy(ROOT / f"tests/data/{name}_core.cc", sources / "cores" / name / "core.cc")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resources, "SIM", sources)
        host._build(program := sources.parent / "cyclesim")
    return program
