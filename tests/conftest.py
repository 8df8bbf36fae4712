import functools
import os
from pathlib import Path

import pytest

from kbench.errors import RunError
from kbench.tools.install import ensure
from support import ROOT, dense_graph, missing, save_model


@pytest.fixture(autouse=True)
def _own_working_folder(tmp_path, monkeypatch):
    """Default build folders land here, and no setting of the developer's sways a test."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith("KBENCH_") and name != "KBENCH_CACHE":
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared() -> Path:
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        missing("../shared, which holds the real models and logs, is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def tool():
    """`tool("bazel", "9.0.0")` gives that tool, which is installed in the cache if need be."""

    @functools.cache
    def attempt(name, version):
        try:
            return ensure(name, version)
        except RunError as error:
            return str(error)

    def get(name, version=None):
        found = attempt(name, version)
        return missing(found) if isinstance(found, str) else found

    return get


@pytest.fixture
def dense(tmp_path) -> Path:
    return save_model([dense_graph()], tmp_path / "dense.tflite")
