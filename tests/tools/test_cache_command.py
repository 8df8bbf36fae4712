"""`kbench cache`, on a cache made for the test."""

import os
import re
import time
from pathlib import Path

import pytest

from kbench.base import resources
from kbench.tools.cache import PARTS
from support import assert_refused, cli

OBJECT, RESULT = f"objects/{'a' * 64}.o", f"results/{'b' * 64}"
TOOL = "tools/renode-1.16.1/bin/renode"
FOREIGN = ("thesis.txt", "results/mine.json", "objects/main.o", "runs/monday/log", "zig/build.zig")


@pytest.fixture
def folder(tmp_path):
    for name in (OBJECT, RESULT, TOOL, "zig/h/a.txt", "zig/o/a/a.o", *FOREIGN):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(bytes(2**20))
    return tmp_path


def cache(folder, *arguments):
    return cli("cache", *arguments, env={"KBENCH_CACHE": str(folder)})


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_sizes_count_only_kbenchs_files_and_each_once(folder):
    (folder / "conda/packages").mkdir(parents=True)
    os.link(folder / TOOL, folder / "conda/packages/renode")
    before, shown = files(folder), cache(folder).stdout
    sizes = dict(re.findall(r"(\w+) +([\d.]+) MiB", shown))
    assert [sizes[name] for name in ("tools", "conda", "total")] == ["1.0", "0.0", "5.0"]
    assert str(folder) in shown
    assert files(folder) == before


def test_pruning_spares_tools_foreign_files_and_what_links_lead_to(folder):
    (folder / "zig/o/link").symlink_to(folder / "runs/monday")
    assert "Freed 4.0 MiB" in cache(folder, "--prune").stdout
    assert files(folder) == {TOOL, *FOREIGN}


def test_an_age_spares_the_recent_and_never_splits_the_compilers_cache(folder):
    before, then = files(folder), time.time() - 10 * 86400
    for name in (RESULT, TOOL, "zig/o/a/a.o", "zig/o/a", "zig/o"):
        os.utime(folder / name, (then, then))
    assert cache(folder, "--prune", "--older-than", 7).returncode == 0
    assert before - files(folder) == {RESULT}


def test_a_missing_cache_is_empty_and_is_not_made(tmp_path):
    assert "Freed 0.0 MiB" in cache(tmp_path / "none", "--prune").stdout
    assert not (tmp_path / "none").exists()


def test_an_age_alone_is_refused(folder):
    assert_refused(cache(folder, "--older-than", 1), 2, "add --prune")


def test_every_part_that_kbench_writes_is_known():
    source = "".join(map(Path.read_text, resources.PACKAGE.rglob("*.py")))
    assert set(re.findall(r'cache_folder\("(\w+)"', source)) <= {part.name for part in PARTS}
