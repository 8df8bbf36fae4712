"""Programs and scripts that were written against a release keep working."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kbench
from kbench.cli import cli as root
from support import RELEASED, cli

SURFACE = json.loads((RELEASED / "surface.json").read_text())


def test_the_public_names_remain():
    assert set(SURFACE["names"]) <= set(kbench.__all__)
    # In a new process, after the command line is loaded: a submodule must not hide a function.
    check = "import kbench.cli, kbench as k; print(all(callable(getattr(k, n)) for n in k.__all__ if n[0] != '_'))"  # noqa: E501
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "True\n"


@pytest.mark.parametrize("name", SURFACE["signatures"])
def test_a_signature_takes_every_call_that_it_took(name):
    now = inspect.signature(getattr(kbench, name)).parameters
    released = SURFACE["signatures"][name]
    for position, (key, kind, *default) in enumerate(released):
        if kind.startswith("VAR_"):
            assert kind in [parameter.kind.name for parameter in now.values()]
            continue
        assert now[key].kind.name in (kind, "POSITIONAL_OR_KEYWORD")
        assert kind == "KEYWORD_ONLY" or list(now).index(key) == position
        assert not default or [repr(now[key].default)] == default
    for key in now.keys() - {key for key, *_ in released}:
        assert now[key].kind.name.startswith("VAR_") or now[key].default is not now[key].empty


@pytest.mark.parametrize("verb", [kbench.build, kbench.run])
def test_every_keyword_is_taken(verb):
    with pytest.raises(kbench.InputError, match="there is no model"):
        verb("absent.tflite", **dict.fromkeys(SURFACE["keywords"]))
    with pytest.raises(TypeError, match="wrmup"):
        verb("absent.tflite", wrmup=1)


@pytest.mark.parametrize("name", SURFACE["attributes"])
def test_a_class_keeps_its_attributes(name):
    kind = getattr(kbench, name)
    assert set(SURFACE["attributes"][name]) <= {*dir(kind), *kind.__annotations__}


@pytest.mark.parametrize("words", SURFACE["commands"])
def test_a_command_keeps_its_flags(words):
    command = root
    for word in words.split():
        command = command.commands[word]
    now = {
        flag: "switch" if option.is_flag else "repeated" if option.multiple else "value"
        for option in command.params
        if option.param_type_name == "option"
        for flag in (*option.opts, *option.secondary_opts)
    }
    assert SURFACE["commands"][words].items() <= now.items()


@pytest.mark.slow
def test_the_released_starters_compile_and_match(unpack):
    unpack("starters")
    assert len(list(Path("starters").iterdir())) == 119
    result = kbench.run("soundstream_decoder", profile=True, kernels="starters")
    assert (result.outputs, result.fallbacks) == ("match", ())
    assert all(op.kernel.endswith(".cc") for op in result.ops)


def test_the_released_loader_gets_its_rules_and_the_files_to_watch():
    done = cli("bazel-action", "repository", "--core-sim=@@//:sim", "--tflm=@@//:library")
    assert Path(kbench.__file__) in map(Path, json.loads(done.stdout))
    assert Path("defs.bzl").is_file()


@pytest.mark.slow
def test_the_released_loader_and_macro_calls_work_in_bazel(bazel, dense):
    files = {
        "MODULE.bazel": 'use_repo_rule("//:kbench.bzl", "kbench_repository")'
        f'(name = "kbench", python = "{sys.executable}")\n',
        "kbench.bzl": (RELEASED / "kbench.bzl").read_text(),
        "calls.bzl": (RELEASED / "calls.bzl").read_text(),
        "BUILD.bazel": 'load(":calls.bzl", "calls")\ncalls()\n',
        "input.bin": "0123456789abcdef",
        "core_sim.sh": "#!/bin/sh\n",
    }
    for name, text in files.items():
        (bazel.workspace / name).write_text(text)
    (bazel.workspace / "core_sim.sh").chmod(0o755)
    shutil.copy(dense, bazel.workspace)
    bazel("build", "--nobuild", "//...")
    shown = bazel("aquery", "//:plain_elf").stdout
    for flag in ("--seed=3", "--warmup=2", "--opt=s", "--arena=4096", "--max-events=64"):
        assert flag in shown
    names = bazel("query", "//:*").stdout.split()
    for name in ("plain_iss", "plain_hw", "simulator_elf.bin", "devices_asic_extflash.tar"):
        assert f"//:{name}" in names
