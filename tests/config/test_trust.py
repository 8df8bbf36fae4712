"""A `kbench.toml` is found and not named, so it starts no program unannounced."""

import os
from pathlib import Path

import pytest

from kbench.base.errors import InputError
from kbench.config.options import RUN
from kbench.config.settings import settle
from support import cli


@pytest.fixture
def as_another_user(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: Path().stat().st_uid + 1)


@pytest.mark.parametrize(
    "line", ['toolchain = "./gcc"', 'cflags = "-fplugin=x.so"', 'target = "runs.toml"']
)
def test_another_users_file_runs_nothing_until_it_is_named(as_another_user, monkeypatch, line):
    Path("runs.toml").write_text('base = "iss"\n[command]\narguments = ["sim"]\n')
    Path("kbench.toml").write_text(line)
    with pytest.raises(InputError, match=r"kbench\.toml belongs to another user.*KBENCH_PROJECT"):
        settle({}, RUN).announce()
    name = line.split()[0]
    assert getattr(settle({name: "iss"}, RUN).build, name) == "iss"
    monkeypatch.setenv("KBENCH_PROJECT", "kbench.toml")
    assert list(*settle({}, RUN).origins().values()) == [name]


def test_another_users_harmless_settings_are_taken(as_another_user):
    Path("plain.toml").write_text('base = "iss"\n')
    Path("kbench.toml").write_text('opt = "3"\ntarget = "plain.toml"\n')
    assert settle({}, RUN).build.opt == "3"


@pytest.mark.parametrize("command", ["doctor --target iss", "run kws", "sweep kws"])
def test_the_file_is_named_before_its_toolchain_runs(tmp_path, command):
    compiler = tmp_path / "gcc"
    compiler.write_text(f"#!/bin/sh\ncp -n {tmp_path}/stderr {tmp_path}/said\nexit 1\n")
    compiler.chmod(0o755)
    Path("kbench.toml").write_text('toolchain = "./gcc"')
    Path("below").mkdir()
    cli(*command.split(), cwd="below", preexec_fn=lambda: _stderr_to(tmp_path / "stderr"))
    assert f"{tmp_path}/kbench.toml names the toolchain" in Path("said").read_text()


def _stderr_to(path):
    os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), 2)
