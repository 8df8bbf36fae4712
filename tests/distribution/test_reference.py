"""The reference pages name every key of a target file and of a result, and every public name."""

import re

import msgspec
import pytest

import kbench
from kbench.base.resources import bundled_targets
from kbench.runners.catalog import RUNNERS
from kbench.target.custom_hardware import Device, Instruction
from kbench.target.spec import PLACEHOLDERS, Command, Target
from support import ROOT

# kbench fills these in from `board.source`, and refuses a file that sets them.
NOT_WRITTEN = {"board.text", "board.headers"}
# These have the keys of another table, or a page of their own.
LISTED_ELSEWHERE = {"relay.console", "command", "instruction", "device"}


def listed(page, heading):
    """The names that begin the rows of the tables under a heading and its subheadings."""
    text = (ROOT / "docs/reference" / f"{page}.md").read_text()
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\| ([^|]*)\|", section))
    return {name.partition("(")[0] for name in re.findall(r"`([^`]+)`", cells)}


def keys_of(kind, key=""):
    if isinstance(kind, msgspec.inspect.UnionType):
        return keys_of(kind.types[0], key)
    if isinstance(kind, msgspec.inspect.VarTupleType):
        return keys_of(kind.item_type, key)
    if not isinstance(kind, msgspec.inspect.StructType) or key in LISTED_ELSEWHERE:
        return {key}
    return set().union(*(keys_of(f.type, f"{key}.{f.name}".lstrip(".")) for f in kind.fields))


def test_the_keys_of_a_target_file():
    keys = keys_of(msgspec.inspect.type_info(Target))
    assert listed("targets", "The file") == keys - NOT_WRITTEN | {"base"}


def test_the_keys_and_placeholders_of_a_command():
    placeholders = {f"{{{name}}}" for name in PLACEHOLDERS}
    assert listed("runners", "Command") == {*Command.__struct_fields__, *placeholders}


def test_the_keys_of_custom_hardware():
    keys = {*Instruction.__struct_fields__, *Device.__struct_fields__}
    assert listed("custom-hardware", "The keys") == keys


def test_the_bundled_targets():
    assert listed("targets", "The bundled targets") == set(bundled_targets())


@pytest.mark.parametrize("runner", RUNNERS)
def test_each_runner_has_a_row(runner):
    assert re.search(rf"(?m)^\| \[?`{runner}`", (ROOT / "docs/reference/runners.md").read_text())


def test_the_keys_of_a_result():
    keys = {*kbench.Result.__struct_fields__, *(f"ops[].{k}" for k in kbench.Op.__struct_fields__)}
    assert listed("results", "The result file") == keys


def test_the_public_names():
    assert listed("results", "Python") == set(kbench.__all__)
