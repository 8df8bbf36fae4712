"""No command destroys a file that is not kbench's, and each replaces its own earlier one."""

import os
import shutil
from pathlib import Path

import pytest

import kbench
from kbench.base.destinations import REPORT, RESULT, Destination, check_destinations
from kbench.base.errors import InputError
from kbench.builder.folder import locked, replace_files
from kbench.reports.formats.junit import format_junit
from kbench.reports.formats.markdown_comparison import format_markdown
from kbench.reports.terminal.comparison import format_table
from support import ROOT, assert_refused, cli

LOG = '"Event","Tag","Ticks"\n0,CONV_2D,100\n1,SOFTMAX,20\n'


@pytest.fixture
def files(dense):
    for name in ("c.log", "d.log"):
        Path(name).write_text(LOG)
    for name in ("a.json", "b.json"):
        kbench.parse("c.log").save(name)
    Path("link.json").symlink_to("b.json")
    os.link("b.json", "hard.json")
    Path("x.input").write_bytes(bytes(16))
    Path("notes.md").write_text("# My notes\n")
    Path("package.json").write_text('{"name": "mine"}')


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("parse c.log --json ./c.log", "is the log"),
        ("parse c.log --json d.log", "not a result from kbench"),
        ("parse c.log --expect a.json --json a.json", "--expect"),
        ("compare a.json b.json --json link.json", "is NEW"),
        ("compare b.json a.json --junit hard.json", "is BASE"),
        ("compare c.log d.log --json a.json", "not a report"),
        ("compare a.json b.json -o new --junit ./new", "written twice"),
        ("report a.json -o notes.md", "not a report"),
        ("run dense.tflite --json dense.tflite", "is the model"),
        ("run kws --json package.json", "not a result"),
        ("run dense.tflite --save new.input", "written twice"),
        ("run dense.tflite --save new.tflite --json new.tflite", "written twice"),
        ("run dense.tflite --input x.input --json x.input", "--input"),
        ("build kws --save x.tflite", "x.input is already there"),
    ],
)
def test_it_is_refused_before_any_work(files, command, words):
    before = contents()
    assert_refused(cli(*command.split()), 2, words)
    assert contents() == before


def test_saving_never_replaces_the_model_that_was_given(dense):
    dense.with_suffix(".input").write_bytes(bytes(16))
    with pytest.raises(InputError, match="is the model"):
        kbench.build(dense, only=0, save=dense)


def test_every_report_can_be_replaced_and_none_passes_for_a_result(files):
    results = [*map(kbench.load, (ROOT / "tests/data/samples").glob("result-*")), "a.json"]
    forms = ("table", "html", "csv", "markdown", "perfetto")
    texts = [kbench.report(result, format=form) for result in results for form in forms]
    texts.append(kbench.report("a.json", "b.json", format="html"))
    for side in ("old", "new"):
        for name in "ab":
            kbench.load("a.json").save(f"{side}/{name}.json")
    for sides in (("a.json", "b.json"), ("old", "new")):
        for limit in (None, 1):
            outcome = kbench.compare(*sides, fail_above=limit)
            writers = format_table, format_markdown, format_junit, type(outcome).to_json
            texts += [write(outcome) for write in writers]
    for text in texts:
        Path("earlier").write_text(text)
        check_destinations([Destination("-o", "earlier", REPORT)])
        with pytest.raises(InputError, match="not a result"):
            kbench.load("a.json").save("earlier")


def test_a_result_replaces_a_result_or_nothing(files):
    Path("empty").touch()
    Path("powershell").write_text(Path("a.json").read_text(), "utf-16")
    shutil.copy(next((ROOT / "tests/data/samples").glob("result-*")), "stored")
    for name in ("empty", "powershell", "stored", "link.json"):
        kbench.parse("c.log", measure="cycles").save(name)
        assert kbench.load(name).measure == "cycles"
    assert Path("link.json").is_symlink()
    check_destinations([Destination("--json", os.devnull, RESULT)] * 2)


@pytest.mark.parametrize(
    "name",
    ["a.cc", "sub", "sub/b.cc", "obj", "runs", ".kbench-files", ".kbench-lock", ".ninja_log"],
)
@pytest.mark.parametrize("goal", ["mine", "mine/b.cc", "mine/absent"])
def test_a_build_writes_through_no_link(name, goal):
    def build():
        with locked(Path("out")):
            replace_files(Path("out"), {"a.cc": b"a", "sub/b.cc": b"b"}, ("obj",))

    build()
    Path("mine").mkdir()
    Path("mine/b.cc").write_text("mine")
    link = Path("out", name)
    shutil.rmtree(link) if link.is_dir() else link.unlink(missing_ok=True)
    link.symlink_to(Path(goal).absolute())
    with pytest.raises(InputError, match="is a symbolic link"):
        build()
    assert {path.name: path.read_text() for path in Path("mine").iterdir()} == {"b.cc": "mine"}


@pytest.mark.slow
def test_a_build_keeps_its_own_input_and_renews_an_earlier_save(dense):
    for _ in range(2):
        kbench.build(dense, output="out", save="copy.tflite")
    with pytest.raises(InputError, match="is an input"):
        kbench.build("out/model.tflite", only=0, output="out")
    assert Path("out/model.tflite").read_bytes() == Path("copy.tflite").read_bytes()
