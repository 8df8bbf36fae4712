"""The cache and the build folder outlive a command, and others use them meanwhile."""

import subprocess
import sys
from pathlib import Path

import pytest

import kbench
from kbench.base import cache, resources
from kbench.builder.failures import host_obstacle
from kbench.builder.folder import locked


def test_a_seal_shows_any_change():
    path = Path("program")
    path.write_bytes(b"whole")
    assert not cache.is_sealed(path)
    cache.seal(path)
    assert cache.is_sealed(path)
    path.write_bytes(b"")
    assert not cache.is_sealed(path)


def test_an_emptied_library_of_the_compiler_is_named(tmp_path):
    library = resources.cache_folder("zig", "o", "5c", "libcompiler_rt.a")
    library.parent.mkdir(parents=True)
    library.write_bytes(b"!<arch>\n")
    assert host_obstacle(tmp_path) is None
    library.write_bytes(b"")
    assert "libcompiler_rt.a in the cache is empty; run `kbench cache" in host_obstacle(tmp_path)


@pytest.mark.slow
def test_damaged_objects_in_the_cache_are_made_again(dense, tmp_path, monkeypatch):
    (own := tmp_path / "cache").mkdir()
    resources.cache_folder("zig").mkdir(parents=True, exist_ok=True)
    (own / "zig").symlink_to(resources.cache_folder("zig"))  # which is slow to fill
    monkeypatch.setenv("KBENCH_CACHE", str(own))
    first = kbench.run(dense, output="first")
    whole = {path: path.read_bytes() for path in own.glob("objects/*.o")}
    assert len(whole) > 3
    for number, (path, data) in enumerate(whole.items()):
        path.write_bytes((b"", data[:-99], bytes(len(data)))[number % 3])
    second = kbench.run(dense, output="second", timeout=10)
    assert (second.outputs, second.cycles) == ("match", first.cycles)
    assert all(cache.fetch("objects", path.name) for path in whole)


@pytest.mark.slow
def test_a_run_of_a_folder_waits_for_a_build_in_it(dense):
    folder = kbench.build(dense, output="out").folder
    command = [sys.executable, "-m", "kbench", "run", folder]
    with locked(folder):
        (folder / "manifest.json").rename("aside")  # as in the middle of a build
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        said = child.stderr.readline()
        Path("aside").rename(folder / "manifest.json")
    child.communicate()
    assert (child.returncode, said.startswith("Waiting for another kbench")) == (0, True)
