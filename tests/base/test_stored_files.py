"""What users have stored goes on opening, whole; a mistake in it is named by key."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

import kbench
from kbench.base import storage
from kbench.builder.image import open_image
from kbench.config.project import read_project_file
from kbench.sweeps.suite import read_suite_file
from kbench.target.loader import load_target
from support import ROOT, assert_holds

SAMPLES = ROOT / "tests/data/samples"


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*-v*")), ids=lambda path: path.name)
def test_every_sample_opens_whole(path):
    shutil.copy(path, "manifest.json")
    opener = {
        "result": kbench.load,
        "manifest": lambda _: open_image(Path()).manifest,
        "target": load_target,
        "project": read_project_file,
        "suite": read_suite_file,
    }[path.name.partition("-")[0]]
    sample = (tomllib if path.suffix == ".toml" else json).loads(path.read_text())
    assert_holds(json.loads(storage.to_json(opener(path))), sample)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format_version": 1', '"format_version": 2', "upgrade kbench"),
        ('"measure": "instructions"', '"measure": "seconds"', "`measure`"),
        ('"ops": [', '"ops": [[', "not a whole JSON file"),
    ],
)
def test_a_bad_result_is_refused(old, new, words):
    Path("bad.json").write_text((SAMPLES / "result-v1.json").read_text().replace(old, new))
    with pytest.raises(kbench.InputError, match=words):
        kbench.load("bad.json")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("isa =", "isaa =", "`isaa`"),
        ("_zicsr", "", "zicsr"),
        ("size = 0x400_0000", 'size = "64M"', r"`memory\[0\].size`"),
        ("size = 0x400_0000", "size = 0x9000_0000", "past 4 GiB"),
        ("size = 0x400_0000", 'size = 4096\nholds = ["code"]', "memory.holds"),
        ('name = "ram"', 'name = "ram; }"', r"`memory\[0\].name`"),
        ('"ns16550"', '"teletype"', "`console.kind`; choose from .*ns16550"),
        ("address = 0x1000_0000", "", "`console.address`"),
        ("[console]", "[console", "not valid TOML"),
        ("format_version = 1", "format_version = 9", "upgrade kbench"),
    ],
)
def test_a_mistake_in_a_target_is_named(old, new, words):
    Path("board.toml").write_text((SAMPLES / "target-v1.toml").read_text().replace(old, new))
    with pytest.raises(kbench.InputError, match=words):
        load_target("board.toml")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_files_saved_on_windows_open(encoding, mark):
    for name, opener in (("result-v1.json", kbench.load), ("target-v1.toml", load_target)):
        Path(name).write_text(mark + (SAMPLES / name).read_text(), encoding, newline="\r\n")
        assert opener(name) == opener(SAMPLES / name)
