"""What an export does with names, and with a folder that is already there."""

import pytest

import kbench
from kbench.exports.folder import LEDGER, write_folder
from kbench.exports.naming import export_name
from support import assert_refused, cli

OLD = {"example.c": b"example", "a.h": b"old", "src/kernels/gone.cc": b"gone"}
NEW = {"example.c": b"example", "a.h": b"new"}


def held(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("Wake word-v2.1", "wake_word_v2_1"),
        ("3class", "model_3class"),
        ("__x__", "x"),
        ("模型", "model"),
        ("math", "model_math"),
        ("example", "model_example"),
    ],
)
def test_any_models_name_becomes_an_identifier(model, name):
    assert export_name(None, model) == name


@pytest.mark.parametrize("name", ["my-model", "2x", "_x", "a__b", "", "stdio", "x\n"])
def test_a_name_that_c_cannot_take_is_refused(name):
    with pytest.raises(kbench.InputError, match="--name"):
        export_name(name, "model")


def test_the_command_needs_a_folder():
    assert_refused(cli("export", "kws"), 2, "-o")


def test_a_new_export_replaces_only_what_kbench_wrote(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / "main.c").write_bytes(b"mine")
    (tmp_path / "example.c").write_bytes(b"edited")
    for _ in range(2):
        write_folder(tmp_path, NEW)
        assert held(tmp_path) == {"a.h": b"new", "example.c": b"edited", "main.c": b"mine"}
    assert not (tmp_path / "src").exists()


def test_the_list_of_files_survives_an_editor(tmp_path):
    write_folder(tmp_path, OLD)
    ledger = tmp_path / LEDGER
    ledger.write_bytes(ledger.read_bytes().replace(b"\n", b" \r\n"))
    write_folder(tmp_path, NEW)
    assert held(tmp_path) == NEW


@pytest.mark.parametrize(("name", "cause"), [("a.h", "was edited"), ("BUILD", "not from kbench")])
def test_nothing_is_written_if_the_users_work_would_be_lost(tmp_path, name, cause):
    write_folder(tmp_path, OLD)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(kbench.InputError, match=cause):
        write_folder(tmp_path, {**NEW, "BUILD": b""})
    assert held(tmp_path) == {**OLD, name: b"mine"}
