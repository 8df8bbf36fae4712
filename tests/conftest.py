import contextlib
import functools
import os
import signal
import tempfile
from pathlib import Path

import pytest

from kbench.base.errors import RunError
from kbench.base.resources import cache_folder
from kbench.tools.catalog import PACKAGES
from kbench.tools.installer import ensure
from support import ROOT, dense_graph, missing, save_model
from support.bazel import Bazel

pytest_plugins = ["support.browsers"]


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would the children that tests interrupt."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_working_folder(tmp_path, monkeypatch):
    """Default build folders land here."""
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that is not marked slow finds no compiler and no cache, so it cannot need them."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as empty:
        for name in list(os.environ):  # no setting of the developer's may sway a test
            if name.startswith("KBENCH_") and name != "KBENCH_CACHE":
                patch.delenv(name)
        for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL"):  # nor the make that started pytest
            patch.delenv(name, raising=False)
        patch.setenv("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin in each child process
        for name in ("DOTNET_TieredPGO", "DOTNET_gcConcurrent"):  # Renode lives for only seconds
            patch.setenv(name, "0")
        if not item.get_closest_marker("slow"):
            patch.setenv("ZIG_LIB_DIR", empty)
            patch.setenv("KBENCH_CACHE", empty)
        elif folder := _spike_folder():
            patch.setenv("PATH", folder, prepend=os.pathsep)
        return (yield)


@functools.cache
def _spike_folder():
    """Where pip gives no Spike it goes on PATH, for the tests that have a cache of their own."""
    with contextlib.suppress(RunError):  # the tests that need it then say so
        spike = ensure("spike").path
        if spike.is_relative_to(cache_folder("tools")):
            return str(spike.parent)
    return None


def pytest_runtest_setup(item):
    assert item.get_closest_marker("slow") or "tool" not in item.fixturenames, "mark it slow"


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


@pytest.fixture(scope="session")
def server(tool, tmp_path_factory):
    """The default version. tests/workspace/test_versions.py has the others."""
    version = PACKAGES["bazel"].default_version
    started = Bazel(tool("bazel", version), tmp_path_factory.mktemp("bazel"))
    yield started
    started.shut_down()


@pytest.fixture
def bazel(server):
    server.empty_workspace()
    return server


@pytest.fixture
def dense(tmp_path) -> Path:
    return save_model([dense_graph()], tmp_path / "dense.tflite")
